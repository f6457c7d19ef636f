import { expect, onTestFinished, test } from 'vitest';
import { type Home, makeHome, untilFile } from '../helpers/home.ts';
import { needs } from '../helpers/needs.ts';
import { startProvider } from '../helpers/provider.ts';
import { queued } from '../owner/setup.ts';

const add = (home: Home, ...args: string[]) => home.arka('routines', 'add', '9am', '--name', 'site', ...args);
const state = (home: Home) => home.read('cache/routines-state.json');

async function runSaying(home: Home, replies: string[]) {
  for (const reply of replies) {
    home.write('reply.sh', reply);
    await home.run(['routines', 'run', 'site']);
    await expect.poll(() => state(home)).not.toContain('"report"');
  }
}

const STORY = ['echo up', 'echo NO_REPLY', 'exit 3', 'exit 3', 'echo NO_REPLY', 'echo up'];
const TOLD = ['up', expect.stringMatching(/^Routine site failed: .*3/), 'Routine site works again.', 'up'];

test("a task's results are sent, silence is not, and a failure and its end are told once", async () => {
  const home = makeHome({ AGENT_COMMAND: 'cat > prompt; sh reply.sh', OWNER_CHATS: 'telegram:100' });
  await add(home, '--to', 'Telegram:100', 'check the site');
  await runSaying(home, STORY);
  expect(await queued(home)).toEqual(TOLD);
  expect(home.read('prompt')).toMatch(/answer exactly NO_REPLY.*check the site\s*$/s);
  expect(await home.turns('telegram', '100')).toHaveLength(4);
});

test("so are a command's, from its stdout alone", async () => {
  needs('fish');
  const home = makeHome({ OWNER_CHATS: 'telegram:100' });
  await add(home, '--to', 'telegram:100', '--command', 'echo noise >&2; sh reply.sh');
  await runSaying(home, ['true', ...STORY]);
  expect(await queued(home)).toEqual(TOLD);
});

test('a killed run is reported once, and a guest is not told why', async () => {
  const home = makeHome({ AGENT_COMMAND: untilFile('never') });
  await add(home, '--to', 'telegram:200', 'check');
  home.start(['routines', 'run', 'site']);
  await expect.poll(async () => (await home.json('subagent', 'list'))[0]?.status).toBe('running');
  process.kill(home.record((await home.json('subagent', 'list'))[0].id).pid, 'SIGKILL');
  await expect.poll(() => queued(home)).toEqual(['Routine site failed.\nYou will be told when it works again.']);
});

test('a result is sent once, wherever its sender was killed', async () => {
  const home = makeHome({ AGENT_COMMAND: `${untilFile('go')}; echo up` });
  await add(home, '--to', 'telegram:200', 'check');
  const running = home.start(['routines', 'run', 'site']);
  await expect.poll(() => state(home)).toContain('runId');
  const due = JSON.parse(state(home));
  home.write('go', '');
  await running.done;
  await expect.poll(() => state(home)).not.toContain('"report"');
  const sentOnce = async () => {
    home.write('cache/routines-state.json', due);
    await Promise.all([1, 2, 3].map(() => home.arka('session', 'list')));
    expect(state(home)).not.toContain('"report"');
    expect(await queued(home)).toEqual(['up']);
    expect(await home.turns('telegram', '200')).toHaveLength(1);
  };
  // After queueing it, and before marking it as sent.
  await sentOnce();
  // After starting the sub-agent, and before noting its id.
  due.routines[0].last.runId = undefined;
  await sentOnce();
});

test('an owner is told once that a run waits for approval', async () => {
  const provider = await startProvider([{ calls: [['shell', { command: 'touch x' }]] }]);
  onTestFinished(provider.close);
  const home = makeHome({ ...provider.env, OWNER_CHATS: 'telegram:100' });
  await add(home, '--to', 'telegram:100', 'check');
  home.start(['routines', 'run', 'site']);
  await expect.poll(() => queued(home)).toEqual([expect.stringMatching(/^Routine site waits for your approval/)]);
  expect(await queued(home)).toHaveLength(1);
});

test('an MCP client cannot replace, enable or run a routine that sends, steer its run, or add one', async () => {
  const home = makeHome({ AGENT_COMMAND: untilFile('never') });
  await add(home, '--to', 'telegram:100', 'check');
  home.start(['routines', 'run', 'site']);
  await expect.poll(() => state(home)).toContain('runId');
  const { runId } = JSON.parse(state(home)).routines[0].last;
  const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  const call = async (name: string, given: object) => {
    const requests = [
      { id: 1, method: 'initialize', params: hello },
      { id: 2, method: 'tools/call', params: { name, arguments: given } },
    ];
    const input = requests.map((request) => `${JSON.stringify({ jsonrpc: '2.0', ...request })}\n`).join('');
    return (await home.run(['mcp', 'serve'], { input })).stdout;
  };
  const theirs = { schedule: '9am', task: 'say hello' };
  for (const action of ['add', 'enable', 'run']) {
    expect(await call('arka_routines', { action, name: 'site', ...theirs })).toContain('sends to a chat');
  }
  expect(await call('arka_subagent', { action: 'send', agent_id: runId, message: 'hello' })).toContain(
    'sends its result',
  );
  await call('arka_routines', { action: 'add', name: 'other', to: 'telegram:100', ...theirs });
  expect((await home.json('routines', 'list')).filter(({ to }) => to)).toMatchObject([{ action: 'agent check' }]);
});

test.each(['100', 'telegram:', ':100', 'telegram:*', ''])('--to %j is refused', async (to) => {
  const home = makeHome();
  const { code, stderr } = await home.run(['routines', 'add', '9am', '--to', to, 'check']);
  expect([code > 0, stderr]).toEqual([true, expect.stringContaining('CHANNEL:CHAT_ID')]);
});

test.each(['SIGKILL', 'SIGTERM'])(
  'a command whose runner gets %s is reported once, and so is its recovery',
  async (signal) => {
    needs('fish');
    const home = makeHome({ OWNER_CHATS: 'telegram:100' });
    await add(home, '--to', 'telegram:100', '--command', 'sh reply.sh');
    home.write('reply.sh', `echo half; touch begun; ${untilFile('never')}`);
    const { child, done } = home.start(['routines', 'run', 'site']);
    await expect.poll(() => home.has('begun')).toBe(true);
    child.kill(signal);
    await done;
    const failed = expect.stringMatching(/^Routine site failed: (its process ended|it was stopped)/);
    await expect.poll(() => queued(home)).toEqual([failed]);
    await runSaying(home, ['echo up']);
    expect(await queued(home)).toEqual([failed, 'Routine site works again.\n\nup']);
  },
);
