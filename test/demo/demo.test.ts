import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createContext } from '../../src/base/context.ts';
import { isAlive, signalProcess } from '../../src/base/processes/process-identity.ts';
import { processesWith } from '../../src/base/processes/process-tree.ts';
import { clearStage, projectFolder } from '../../src/demo/stage.ts';
import { listSubagents } from '../../src/runs/list-subagents.ts';
import { readDeliveries } from '../../src/webhook/webhook-log.ts';
import { selectedRow } from '../helpers/dashboard.ts';
import { ARKA, makeHome, NODE, untilFile } from '../helpers/home.ts';
import { openTerminal } from '../helpers/terminal.ts';

/** Processes are searched for it, so another run of these tests must not share it. */
const USER_KEY = `sk-ant-the-users-own-${process.pid}-0123456789`;
const REAL_GIT = `PATH='${process.env.PATH}' exec git "$@"`;

/** A user with a key and broken settings, whose PATH has `ps` but no sandbox and no fish. `git` is a shell script. */
function makeUser(git?: string) {
  const home = makeHome();
  const [temp, bin] = [join(home.root, 'tmp'), join(home.root, 'bin')];
  for (const folder of [temp, bin]) mkdirSync(folder);
  symlinkSync(['/bin/ps', '/usr/bin/ps'].find(existsSync), join(bin, 'ps'));
  if (git) writeFileSync(join(bin, 'git'), `#!/bin/sh\n${git}\n`, { mode: 0o755 });
  home.write('config/config.json', '{ broken');
  const env = { ...home.env, TMPDIR: temp, PATH: bin, ANTHROPIC_API_KEY: USER_KEY, SUBAGENT_MAX: 'many' };
  onTestFinished(() => {
    for (const name of existsSync(temp) ? readdirSync(temp) : []) clearStage(join(temp, name));
  });
  const files = () => readdirSync(home.root, { recursive: true }).sort();
  const filesBefore = files();
  const processes = () => processesWith(`TMPDIR=${temp}`);
  const leftovers = () => [...files().filter((name) => !filesBefore.includes(name)), ...processes()];
  return { home, temp, env, processes, leftovers };
}

async function openDemo(user = makeUser(), { columns = 160, rows = 45, flags = [] as string[] } = {}) {
  const { home, temp, env } = user;
  const args = [ARKA, 'tui', '--demo', ...flags];
  const terminal = openTerminal({ command: NODE, args, env, cwd: home.root, columns, rows });
  onTestFinished(async () => void (await terminal.close()));
  const firstFrame = await terminal.waitFor('DEMO');
  const root = join(temp, readdirSync(temp)[0]);
  const project = projectFolder(root);
  const context = createContext({ HOME: root, CONFIG_DIR: `${root}/config`, CACHE_DIR: `${root}/cache` }, ARKA);
  return {
    ...user,
    terminal,
    firstFrame,
    root,
    project,
    run: (task: string) => listSubagents(context).items.find((run) => run.task.includes(task)),
    outcomes: () => readDeliveries(context, 100).map(({ outcome }) => outcome),
    /** Leaves one row in a pane. */
    pick(pane: string, text: string) {
      terminal.press(pane, '/', 'ctrl+u');
      terminal.type(text);
      terminal.press('enter');
    },
    submit(key: string, text: string) {
      terminal.press(key);
      terminal.type(text);
      terminal.press('enter');
    },
  };
}

test('the story plays, its approval and failures are dealt with by key, and q leaves nothing', async () => {
  const { terminal, firstFrame, project, run, outcomes, pick, leftovers } = await openDemo();
  for (const text of ['telegram:', 'Draft the 1.4', 'log-check', '127.0.0.1:']) expect(firstFrame).toContain(text);

  await terminal.waitFor('approve?');
  pick('2', 'sleeps');
  await terminal.waitFor(/It waits for:[\s\S]*││ \w{6} {2}Fix the flaky expiry test/);
  pick('2', 'flaky');
  await terminal.waitFor(/\+\s*t\.mock\.timers\.tick/);
  const testFile = () => readFileSync(join(project, 'test/links.test.js'), 'utf8');
  expect(testFile()).not.toContain('mock.timers');
  terminal.press('y');
  await terminal.waitFor('Fixed.');
  expect(testFile()).toContain('mock.timers');

  await expect.poll(outcomes).toEqual(expect.arrayContaining(['silent', 'blocked', 'duplicate', 'failed']));
  pick('4', 'failed slack');
  await terminal.waitFor('r replay');
  terminal.press('r');
  await expect.poll(() => outcomes()[0]).toBe('answered');

  await expect.poll(() => run('API reference')?.status).toBe('failed');
  pick('2', 'API');
  await terminal.waitFor('length limit');
  terminal.press('r', 'enter');
  await expect.poll(() => run('API reference')).toMatchObject({ status: 'done', result: /is replaced\.$/ });

  await expect.poll(() => run('redirects')).toMatchObject({ status: 'done', posted: true, cwd: project });
  await expect
    .poll(() => run('Check the log'))
    .toMatchObject({ status: 'done', routine_id: 'log-check', cwd: project });

  terminal.press('q');
  expect(await terminal.exited).toBe(0);
  expect(leftovers()).toEqual([]);
});

test('a newcomer who does only what the tour says sees the whole story at 80×24', async () => {
  const { terminal, firstFrame, project, run, pick, leftovers } = await openDemo(makeUser(REAL_GIT), {
    columns: 80,
    rows: 24,
  });
  const obey = async (tip: string, key: string) => {
    await terminal.waitFor(tip);
    terminal.press(key);
  };
  const code = () => readFileSync(join(project, 'src/links.js'), 'utf8');
  expect(firstFrame).toContain('Press 2 to watch');
  // A newer run now heads the list.
  await terminal.waitFor('Find out why');
  terminal.press('2');
  await selectedRow(terminal, 'Fix the flaky');
  await obey('Press y to approve', 'g');
  await obey('Select "Fix the flaky expiry test"', 'G');
  pick('2', 'flaky');
  await terminal.waitFor('Press y to approve');
  expect(run('still sleeps')?.phase).toBe('queued');
  terminal.press('y');
  await expect.poll(() => run('still sleeps')?.result).toBe('None does.');

  await expect.poll(() => run('clicks')?.changes).toMatchObject({ files: 2, review: 'pending' });
  await expect.poll(() => run('API reference')?.status).toBe('failed');
  await obey('Press ! to see', '!');
  await terminal.waitFor('Failed: Draft');
  await obey('Press v to review', 'v');
  await terminal.waitFor('link.clicks');
  expect(code()).not.toContain('clicks');
  await obey('Press A to apply', 'A');
  await obey('Press 1 for the chats', '1');
  expect(code()).toContain('function clicks');

  await obey('Press Space to pause', 'space');
  await obey('Press R to reply', 'R');
  terminal.type('It is back.');
  await obey('then press Enter', 'enter');
  await terminal.waitFor('✓ sent');

  await obey('Press 3 for', '3');
  await terminal.waitFor(/│ Check the log for warnings +│[\s\S]*│ 3 warnings, no errors/);
  await obey('Press 1 for the chats', '1');
  await terminal.waitFor(/slack:ops ─[\s\S]*│ .*✓ sent · [\s\S]*3 warnings/);
  await obey('Press $ for', '$');
  await terminal.waitFor(/Total ≥?\$\d+\.\d+ [\s\S]*Cost by day[\s\S]*That is the tour/);
  await obey('Press Esc', 'escape');
  await terminal.waitFor('Press s for');
  terminal.press('q');
  expect(await terminal.exited).toBe(0);
  expect(leftovers()).toEqual([]);
});

test.each([
  ['missing', undefined, 'git is not installed'],
  ['old', 'echo git version 2.30.2', 'isolation needs git 2.38, and this is git version 2.30.2'],
])('where git is %s, the tour says so, and a read-only one asks for no change', async (_, git, reason) => {
  const { terminal } = await openDemo(makeUser(git), { columns: 80, rows: 24, flags: ['--read-only'] });
  terminal.press('2');
  await terminal.waitFor(`2/3 No isolated run: ${reason}.`);
  terminal.press('1');
  await terminal.waitFor('Press 3 for');
  terminal.press('3', '$', 'escape');
  await terminal.waitFor('→  q quits');
});

test('whatever the visitor types gets a reply', async () => {
  const { terminal, project, run, pick, submit } = await openDemo();
  pick('1', 'cli:default');
  submit('a', 'When does a slug expire?');
  await terminal.waitFor('I found expire on');

  submit('s', 'Add a dashboard');
  await terminal.waitFor('I will look through the project for “Add a dashboard”');
  submit('m', 'Be brief');
  await terminal.waitFor('Wants to create notes/dashboard.md');
  terminal.press('n');
  await terminal.waitFor('I have your message, “Be brief”');
  await expect.poll(() => run('dashboard')?.result).toContain('I wrote nothing.');
  expect(existsSync(join(project, 'notes'))).toBe(false);

  await terminal.waitFor('✓ done');
  submit('r', 'And the TODO list?');
  await terminal.waitFor('I found todo on 3 lines');

  terminal.press('4');
  submit('t', 'Anyone there?');
  pick('1', 'webhook:test');
  await terminal.waitFor('I got “Anyone there?”');
});

test("it neither lists nor stops the user's processes, and passes on none of their variables", async () => {
  const user = makeUser();
  const owner = makeHome({
    AGENT_COMMAND: untilFile('never'),
    WEBHOOK_ENABLED: '1',
    WEBHOOK_TOKEN: 'the-users-own-token',
  });
  const worker = owner.record(await owner.spawn('wait')).pid;
  const webhook = owner.start(['webhook', 'serve'], { env: { WEBHOOK_PORT: '0' } });
  await expect.poll(async () => (await owner.json('webhook', 'status')).running).toBe(true);
  user.home.write('.cache/fish-agent/arka_webhook.pid', String(webhook.child.pid));

  const { terminal, processes } = await openDemo(user);
  terminal.press('5', 'z');
  const screen = await terminal.waitFor(/sub-agent +[0-9a-f]{6} +\d+/);
  const listed = [...screen.matchAll(/ (\d+) +[\d.]+% /g)].map(([, pid]) => Number(pid));
  expect(listed.length).toBeGreaterThanOrEqual(3);
  expect(processes().map(({ pid }) => pid)).toEqual(expect.arrayContaining(listed));
  expect(listed).not.toContain(worker);
  expect(processesWith(USER_KEY).map(({ pid }) => pid)).toEqual([terminal.pid]);

  terminal.press('z', '4', 'S');
  await terminal.waitFor(/Stop the webhook/i);
  terminal.press('y');
  await terminal.waitFor('S start');
  terminal.press('q');
  await terminal.exited;
  expect(webhook.child.exitCode).toBe(null);
  expect(process.kill(worker, 0)).toBe(true);
});

test.each([
  ['a closed terminal', (terminal) => terminal.close()],
  ['kill -9', (terminal) => process.kill(terminal.pid, 'SIGKILL')],
])('nothing is left after %s', async (_, end) => {
  const { terminal, run, processes, leftovers } = await openDemo();
  await expect.poll(() => run('flaky')?.status).toBe('running');
  const running = processes();
  expect(running.length).toBeGreaterThanOrEqual(5);
  await end(terminal);
  await expect.poll(() => running.filter(isAlive)).toEqual([]);
  expect(leftovers()).toEqual([]);
});

test('nothing is left after kill -9 during the start', async () => {
  const { home, temp, env, processes, leftovers } = makeUser();
  const { child } = home.start(['tui', '--demo'], { env });
  await expect.poll(() => readdirSync(temp), { interval: 2 }).toHaveLength(1);
  child.kill('SIGKILL');
  await expect.poll(processes).toEqual([]);
  expect(leftovers()).toEqual([]);
});

test('the dashboard cleans up for a director that was killed', async () => {
  const { terminal, root, processes, leftovers } = await openDemo();
  const others = [terminal.pid, ...processesWith(`HOME=${root}`).map(({ pid }) => pid)];
  const [director] = processes().filter(({ pid }) => !others.includes(pid));
  signalProcess(director, 'SIGKILL');
  await expect.poll(() => isAlive(director)).toBe(false);
  terminal.press('q');
  expect(await terminal.exited).toBe(0);
  expect(leftovers()).toEqual([]);
});

test('without a terminal it prints one snapshot and cleans up', async () => {
  const { home, env, leftovers } = makeUser();
  const { code, stdout, stderr } = await home.run(['tui', '--demo'], { env });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toMatch(/^DEMO[\s\S]*slack:ops[\s\S]*Rank the open TODOs[\s\S]*log-check[\s\S]*scheduler/);
  expect(leftovers()).toEqual([]);
});

test('a temporary folder that cannot be used is named', async () => {
  const { home, temp, env } = makeUser();
  const { code, stderr } = await home.run(['tui', '--demo'], { env: { ...env, TMPDIR: join(temp, 'missing') } });
  expect(code).toBe(1);
  expect(stderr).toMatch(/cannot start the demo: .*missing[\s\S]*TMPDIR/);
});
