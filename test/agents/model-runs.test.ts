import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { identify, isAlive } from '../../src/base/processes/process-identity.ts';
import { ARKA, type Home } from '../helpers/home.ts';
import { PROVIDER_KEY } from '../helpers/provider.ts';
import { openTerminal } from '../helpers/terminal.ts';
import { gate, withModel } from './setup.ts';

const NEVER = new Promise(() => {});
const touch = (name: string) => ['shell', { command: `touch ${name}` }] as [string, unknown];
const asking = (home: Home, id: string) => expect.poll(() => home.record(id).approval?.detail);
const logOf = (home: Home, id: string) => home.arka('subagent', 'logs', id);

function inTerminal(home: Home, ...args: string[]) {
  const terminal = openTerminal({ command: process.execPath, args: [ARKA, ...args], env: home.env, cwd: home.root });
  onTestFinished(async () => void (await terminal.close()));
  return terminal;
}

test('ask streams, keeps steps apart, and sends earlier turns as messages', async () => {
  const rest = gate();
  const { home, provider } = await withModel([
    { text: 'Looking.', calls: [['list_files', {}]] },
    { text: 'Found.', until: rest.opened },
    'Yes.',
  ]);
  const { output, done } = home.start(['ask', 'What is here?']);
  await expect.poll(() => output.stdout).toContain('Found.');
  rest.open();
  expect(await done).toMatchObject({
    code: 0,
    stdout: 'Looking.\n\nFound.\n',
    stderr: expect.stringMatching(/^\[tool\] list \.\n\[ok\] \d+ items?\n$/),
  });
  await home.arka('ask', 'Sure?');
  expect(provider.requests[2].messages.slice(1)).toEqual([
    { role: 'user', content: 'What is here?' },
    { role: 'assistant', content: 'Looking.\n\nFound.' },
    { role: 'user', content: expect.stringMatching(/^\[Today is .*\]\n\nSure\?$/) },
  ]);
  // With no terminal there is nobody to ask.
  expect(provider.requests[0].tools).not.toContain('shell');
});

test('parallel calls are approved one at a time, by command', async () => {
  const { home, provider } = await withModel([{ calls: [touch('a'), touch('b')] }, 'Done.']);
  const id = await home.spawn('Make two files');
  await asking(home, id).toBe('touch a');
  expect(home.has('a')).toBe(false);
  await home.arka('subagent', 'approve', id);
  await asking(home, id).toBe('touch b');
  await home.arka('subagent', 'deny', id);
  expect(await home.arka('subagent', 'wait', id)).toBe('Done.\n');
  expect([home.has('a'), home.has('b'), home.record(id).tokens]).toEqual([true, false, 240]);
  expect(provider.toolOutputs()).toEqual(['[exit 0]', expect.stringContaining('denied')]);
});

test.each([[['ask']], [['subagent', 'spawn', '--sync']]])('%s asks at the terminal', async (command) => {
  const first = gate();
  const calls = [touch('a'), ['write_file', { path: 'b', content: 'new line\n' }]];
  const { home, provider } = await withModel([{ calls, until: first.opened }, 'All done.']);
  const terminal = inTerminal(home, ...command, 'Make two files');
  await expect.poll(() => provider.requests.length).toBe(1);
  terminal.type('y\r');
  await terminal.waitFor(/^y$/m);
  first.open();
  await terminal.waitFor(/It wants to run a command:\n.*touch a\n {2}in \/.*\n.*\nAllow this/);
  terminal.type('n\r');
  await terminal.waitFor(/It wants to create b:[\s\S]*\+new line[\s\S]*Allow this/);
  terminal.type('y\r');
  expect(await terminal.exited).toBe(0);
  expect(terminal.screen()).toContain('All done.');
  expect([home.has('a'), home.read('b')]).toEqual([false, 'new line\n']);
});

test('Ctrl-C at the prompt ends ask and runs nothing', async () => {
  const { home } = await withModel([{ calls: [touch('a')] }, 'Done.']);
  const terminal = inTerminal(home, 'ask', 'Make a file');
  await terminal.waitFor('Allow this');
  terminal.press('ctrl+c');
  expect([await terminal.exited, home.has('a')]).toEqual([130, false]);
});

test('the clock stops while an approval waits, for a sub-agent and for ask', async () => {
  const script = ({ messages }) => (messages.at(-1).role === 'tool' ? 'Done.' : { calls: [touch('a')] });
  const { home } = await withModel(script, { SUBAGENT_TIMEOUT: '5' });
  const terminal = inTerminal(home, 'ask', '--timeout', '5s', 'Make a file');
  await terminal.waitFor('Allow this');
  const id = await home.spawn('Make a file');
  await asking(home, id).toBe('touch a');
  await expect.poll(() => Date.now() / 1000).toBeGreaterThan(home.record(id).deadline + 0.3);
  terminal.type('y\r');
  await home.arka('subagent', 'approve', id);
  expect([await home.arka('subagent', 'wait', id), await terminal.exited]).toEqual(['Done.\n', 0]);
});

test('--allow grants only what it names', async () => {
  const { home } = await withModel([{ calls: [['write_file', { path: 'a', content: 'a' }], touch('b')] }]);
  const id = await home.spawn('Make two files', '--allow', 'write');
  await asking(home, id).toBe('touch b');
  expect(home.read('a')).toBe('a');
  expect(await home.arka('subagent', 'cancel', id)).toContain('cancelled');
  expect(home.has('b')).toBe(false);
});

test('a message is read before the next step, and one in the last step gets another', async () => {
  const [one, two] = [gate(), gate()];
  const { home, provider } = await withModel([
    { calls: [['list_files', {}]], until: one.opened },
    { text: 'Long.', until: two.opened },
    'Short.',
  ]);
  const id = await home.spawn('Describe it');
  for (const [index, step] of [one, two].entries()) {
    await expect.poll(() => provider.requests.length).toBe(index + 1);
    await home.arka('subagent', 'send', id, `note ${index}`);
    step.open();
  }
  expect(await home.arka('subagent', 'wait', id)).toBe('Long.\n\nShort.\n');
  expect(provider.requests.map(({ messages }) => messages.at(-1)?.content)).toEqual([
    'Describe it',
    'note 0',
    'note 1',
  ]);
});

test('a cancelled run keeps its text, and is continued and then resumed with its history', async () => {
  const { home, provider } = await withModel([{ text: 'Half', until: NEVER }, 'Whole.', 'Short.']);
  const id = await home.spawn('Write it');
  await expect.poll(() => logOf(home, id)).toContain('Half');
  await home.arka('subagent', 'cancel', id);
  expect(home.record(id)).toMatchObject({ outcome: 'cancelled', result: 'Half' });
  expect(await home.arka('subagent', 'resume', id, '--continue', '--sync')).toContain('Whole.');
  expect(await home.arka('subagent', 'resume', id, 'Shorter', '--sync')).toContain('Short.');
  const contents = provider.requests[2].messages.slice(1).map(({ content }) => content);
  expect(contents).toEqual(['Write it', 'Half', expect.stringContaining('interrupted'), 'Whole.', 'Shorter']);
});

test.each(['cancelled', 'timed_out'])('a run that is %s ends its shell tool', async (outcome) => {
  const calls = [['shell', { command: 'sleep 60 & echo $! > pid.tmp; mv pid.tmp pid; wait' }]];
  const { home } = await withModel([{ text: 'Half', calls }], outcome === 'timed_out' ? { SUBAGENT_TIMEOUT: '5' } : {});
  const id = await home.spawn('Wait', '--allow', 'shell');
  await expect.poll(() => home.has('pid')).toBe(true);
  const sleeper = identify(Number(home.read('pid')));
  if (outcome === 'cancelled') await home.arka('subagent', 'cancel', id);
  await home.run(['subagent', 'wait', id]);
  expect(home.record(id)).toMatchObject({ outcome, result: 'Half' });
  expect(isAlive(sleeper)).toBe(false);
});

test('a provider that never answers times out', async () => {
  const { home } = await withModel(() => NEVER, { SUBAGENT_TIMEOUT: '1' });
  expect((await home.run(['subagent', 'wait', await home.spawn('Wait')])).code).toBe(124);
});

test('a provider’s failure is never done, and is not delivered as an answer', async () => {
  const { home } = await withModel([{ text: 'Half', finish: 'none' }]);
  const id = await home.spawn('Write it', '--session-channel', 'cli');
  expect((await home.run(['subagent', 'wait', id])).code).toBe(1);
  expect(home.record(id)).toMatchObject({
    status: 'failed',
    result: 'Half',
    error: expect.stringContaining('broke off'),
  });
  await expect.poll(() => home.record(id).delivered).toBe(true);
  expect((await home.turns('cli', 'default')).map(({ role }) => role)).toEqual(['system']);
});

test('the key is in no file of a run, and no tool hands it to the model', async () => {
  const { home, provider } = await withModel([
    { calls: [['shell', { command: 'cat leak' }]] },
    { text: ['It is ', PROVIDER_KEY.slice(0, 9), PROVIDER_KEY.slice(9)] },
  ]);
  home.write('leak', PROVIDER_KEY);
  const id = await home.spawn('Show it', '--allow', 'shell', '--sync');
  expect([home.record(id).result, ...provider.toolOutputs()]).toEqual(['It is [hidden]', '[hidden]\n[exit 0]']);
  expect(home.read(`${home.subagents}/${id}.messages`)).toContain('It is [hidden]');
  for (const name of readdirSync(home.subagents).filter((file) => file.startsWith(id)))
    expect(home.read(`${home.subagents}/${name}`)).not.toContain(PROVIDER_KEY.slice(0, 9));
});
