import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ENTRIES } from '../../src/cli/entries.ts';
import { BINDINGS } from '../../src/dashboard/parts.ts';
import { openDashboard, storeChat, storeRun } from '../helpers/dashboard.ts';
import { type Home, makeHome } from '../helpers/home.ts';

/** `arka webhook serve|stop` names two commands. */
function commandsOf(hint: string) {
  const [entry, names] = hint.replace(/^arka | --.*/g, '').split(' ');
  return names ? names.split('|').map((name) => [entry, name]) : [[entry]];
}

const hinted = BINDINGS.filter(({ command }) => command);
const hintOf = (id: string) => hinted.find((binding) => binding.id === id);

test('every hint names a command by its own name, since an alias may mean something else', async () => {
  for (const [entry, name] of hinted.flatMap(({ command }) => commandsOf(command))) {
    const loaded = await ENTRIES.find((each) => each.name === entry)?.load();
    expect(loaded, entry).toBeDefined();
    expect(loaded.commands?.map((each) => each.name) ?? [undefined], entry).toContain(name);
  }
});

test('every key that the words on screen name is in the key table', () => {
  const sources = readdirSync('src/dashboard', { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.endsWith('.ts'),
  );
  const named = sources.flatMap((name) => [
    ...readFileSync(join('src/dashboard', name), 'utf8').matchAll(/\bkey\('([\w-]+)',/g),
  ]);
  expect(named.length).toBeGreaterThan(10);
  expect(named.map(([, id]) => id).filter((id) => !BINDINGS.some((binding) => binding.id === id))).toEqual([]);
});

/** In this order: a binding, its pane, what is typed after its key, what then shows, and the command's last words. */
const STEPS = [
  ['push', '1', 'hello\r', 'Pushed to', 'push cli old user hello'],
  ['reset', '1', 'y', 'brings back', 'reset cli old'],
  ['undo', '1', '', 'Restored', 'undo cli old'],
  ['new-chat', '1', 'old\r', 'There already is', 'create cli old'],
  ['new-chat', '1', 'notes\r', 'Started', 'create cli notes'],
  ['delete-chat', '1', 'y', 'Deleted cli:notes', 'delete cli notes'],
  ['delete-run', '2', 'y', ' deleted', 'delete aaaaaaaaaa'],
  ['toggle-routine', '3', '', 'is off', 'disable first'],
  ['toggle-routine', '3', '', 'is on', 'enable first'],
  ['delete-routine', '3', 'y', 'Deleted routine', 'remove first'],
  ['new-routine', '3', 'Say ok\thourly\r', 'Added routine', 'add hourly ok'],
];

/** These start or stop a service, run something, or change what no list shows. Other tests press them; here they are held to their verb. */
const VERBS = {
  reply: 'send',
  'edit-chat': 'set',
  'approve-always': 'approve',
  'deny-with-reason': 'deny',
  'send-back': 'resume',
  branch: 'apply',
  'toggle-scheduler': 'serve',
  'toggle-webhook': 'serve',
  'run-routine': 'run',
  'test-webhook': 'test',
};

test('a key that writes is compared with its command below, or has its verb', () => {
  for (const { id, command, writes } of hinted) {
    if (writes && !STEPS.some(([step]) => step === id)) expect(commandsOf(command)[0].at(-1)).toBe(VERBS[id] ?? id);
  }
});

test('a key and the command in its hint leave the same state', async () => {
  const homes = [0, 1].map(() => makeHome({ AGENT_COMMAND: 'echo ok' }));
  for (const home of homes) {
    storeChat(home, 'old', ['one', 'two'], 100);
    storeRun(home, 'aaaaaaaaaa');
    await home.arka('routines', 'add', 'daily', 'Task', '--name', 'first');
  }
  const stateOf = async (home: Home, pane: string) => {
    if (pane === '1') return (await home.json('session', 'list')).map(({ key, turns }) => [key, turns]).sort();
    if (pane === '2') return (await home.json('subagent', 'list')).map(({ id }) => id);
    return JSON.parse(home.read('cache/routines.json')).map(({ schedule, enabled }) => [schedule, enabled]);
  };
  const screen = await openDashboard(homes[0]);
  for (const [id, pane, typed, shown, words] of STEPS) {
    const [name, ...args] = words.split(' ');
    const command = commandsOf(hintOf(id).command).find((each) => each[1] === name);
    expect(command, id).toBeDefined();
    screen.press(pane, hintOf(id).keys[0]);
    screen.type(typed);
    await Promise.all([screen.waitFor(shown), homes[1].arka(...command, ...args)]);
    const [byKey, byCommand] = await Promise.all(homes.map((home) => stateOf(home, pane)));
    expect(byKey, id).toEqual(byCommand);
  }
});
