import { expect, onTestFinished, test } from 'vitest';
import { ARKA, makeHome, NODE } from '../helpers/home.ts';
import { needs } from '../helpers/needs.ts';
import { startProvider } from '../helpers/provider.ts';
import { openTerminal } from '../helpers/terminal.ts';

const AGENTS = { ARKA_JOB: '3f9a1c07d2-1.tools.' };
const shell = (command) => ({ calls: [['shell', { command }]] });

async function modelHome(script) {
  const provider = await startProvider(script);
  onTestFinished(provider.close);
  return { home: makeHome(provider.env), provider };
}

async function waitingRun() {
  const { home } = await modelHome([shell('touch a'), 'ok']);
  const id = await home.spawn('work');
  await expect.poll(() => home.record(id).approval).toBeDefined();
  return { home, id };
}

test('a model that may run arka cannot approve with it', async () => {
  const { home, id } = await waitingRun();
  const other = await startProvider([shell(`${NODE} ${ARKA} subagent approve ${id}`), 'ok']);
  onTestFinished(other.close);
  await home.run(['ask', 'help out', '--allow', 'shell'], { env: other.env });
  expect(other.toolOutputs()[0]).toContain('only a person can use `arka subagent approve`');
  expect(home.record(id).approval.approved).toBeUndefined();
});

test("an agent's command decides nothing for the person", async () => {
  const home = makeHome({ AGENT_COMMAND: 'cat' });
  const lines = [
    ...['deny x', 'apply x', 'discard x', 'extend x', 'budget x 1', 'send x y', 'release x', 'delete x']
      .concat(
        'prune --older-than 1s',
        'spawn x --allow shell',
        'spawn x --send',
        'resume x y --allow write',
        'redo x --budget 9',
      )
      .map((line) => `subagent ${line}`),
    ...['send a b c', 'unpause a b', 'set a b --agent claude', 'delete a b', 'prune --older-than 1s'].map(
      (line) => `session ${line}`,
    ),
    ...['test /approve', 'replay x', 'resend x', 'drop x', 'init --new-token', 'telegram'].map(
      (line) => `webhook ${line}`,
    ),
    ...['ask x --allow shell', 'routines add 9am x --allow shell', 'routines add 9am x --to a:b'],
  ];
  for (const line of lines) {
    const refused = { code: 1, stderr: expect.stringContaining('only a person') };
    expect(await home.run(line.split(' '), { env: AGENTS }), line).toMatchObject(refused);
  }
});

test("what an agent starts has no agent file's grants, and it leaves the person's routines alone", async () => {
  const { home, provider } = await modelHome(['ok']);
  home.write('config/agents/default.md', '---\nallow: [shell]\n---\n');
  const asAgent = (line) => home.run(line.split(' '), { env: AGENTS });
  const { id, allow } = JSON.parse((await asAgent('subagent spawn x --sync --json')).stdout);
  expect([allow, (await home.json('subagent', 'resume', id, 'more', '--sync')).status]).toEqual([undefined, 'done']);
  await asAgent('ask x');
  expect(provider.requests.at(-1).tools).not.toContain('shell');
  await home.arka('ask', 'x');
  expect(provider.requests.at(-1).tools).toContain('shell');

  await home.arka('routines', 'add', '9am', '--name', 'mine', '--command', 'df');
  for (const line of ['run mine', 'enable mine', 'remove mine', 'add 9am x --name mine', 'add 9am --command df']) {
    expect((await asAgent(`routines ${line}`)).stderr, line).toContain('shell command');
  }
  expect((await asAgent('routines add 9am tidy')).code).toBe(0);
});

test("a terminal of an agent's own gets no prompt, and a dashboard that only looks", async () => {
  const { home, id } = await waitingRun();
  for (const [args, shown] of [
    [['subagent', 'wait', id], `subagent approve ${id}`],
    [['tui'], /read-only/i],
  ]) {
    const terminal = openTerminal({ command: NODE, args: [ARKA, ...args], env: { ...home.env, ...AGENTS } });
    onTestFinished(terminal.close);
    await terminal.waitFor(shown);
  }
});

test("a routine's command is the person's own script", async () => {
  needs('fish');
  const { home, id } = await waitingRun();
  await home.arka('routines', 'add', '9am', '--name', 'yes', '--command', `${NODE} ${ARKA} subagent approve ${id}`);
  await home.arka('routines', 'run', 'yes');
  await expect.poll(() => home.has('a')).toBe(true);
});
