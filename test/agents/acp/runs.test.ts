import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { identify, isAlive } from '../../../src/base/processes/process-identity.ts';
import { chatOf } from '../../../src/chats/chat.ts';
import { makeHome } from '../../helpers/home.ts';
import { pythonPush } from '../../helpers/python.ts';
import { answer } from '../setup.ts';
import { edits, runs, withCoder } from './coder.ts';

const asked = (home, id) => expect.poll(() => home.record(id).approval?.summary);
const ofType = (events, type) => events.filter((event) => event.type === type);

test('text, calls, diffs, plans and cost become events, and a request waits for the person', async () => {
  const plan = { sessionUpdate: 'plan', entries: [{ content: 'Read', priority: 'high', status: 'in_progress' }] };
  const read = [
    { sessionUpdate: 'tool_call', toolCallId: 'r', title: 'Placeholder', kind: 'read', rawInput: {} },
    { sessionUpdate: 'tool_call_update', toolCallId: 'r', title: 'Read notes.txt', rawInput: { path: 'notes.txt' } },
    { sessionUpdate: 'tool_call_update', toolCallId: 'r', status: 'completed', rawOutput: 'old' },
  ];
  const cost = (amount) => ({ sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount, currency: 'USD' } });
  const usage = { inputTokens: 10, cachedReadTokens: 90, outputTokens: 20, totalTokens: 120 };
  const turn = ['Looking.', plan, ...read, cost(0.25), edits('notes.txt'), cost(0.75), 'Done.', { end: { usage } }];
  const { home, spawn, events, heard, prompts, answers } = withCoder({ turns: [turn] });
  const id = await spawn();
  await asked(home, id).toBe('change notes.txt');
  expect(home.record(id).approval.detail).toContain('-old\n+new');
  await home.arka('subagent', 'approve', id);
  expect(await home.arka('subagent', 'wait', id)).toBe('Done.\n');

  expect(heard('session/set_mode')).toMatchObject([{ modeId: 'default' }]);
  expect(prompts()).toEqual(['[Instructions]\nBe brief.\n\nDo it']);
  expect(answers()).toEqual(['allow_once']);
  expect(ofType(events(id), 'tool_call').map(({ summary }) => summary)).toEqual(['Read notes.txt', 'edit notes.txt']);
  expect(ofType(events(id), 'tool_result')).toMatchObject([
    { output: 'old' },
    { diff: expect.stringMatching(/\+new/) },
  ]);
  expect(ofType(events(id), 'usage')).toMatchObject([
    { cost: 0.25 },
    { cost: 0.5 },
    { cost: 0, input: 100, cached: 90, output: 20, model: 'small' },
  ]);
  expect((await home.json('usage')).total).toMatchObject({
    calls: 1,
    cost: 0.75,
    input_tokens: 100,
    unknown_cost_calls: 0,
  });
  expect(await home.arka('subagent', 'logs', id)).toContain('[plan]\n  [>] Read');
});

test('grants and the action gate decide, and `write` stops at the folder and at private files', async () => {
  const turn = [
    ...['npm test -- a', 'npm test; touch x', 'rm -rf /'].map((command) => runs(command)),
    ...['notes.txt', '../outside', 'link/outside', '.env'].map(edits),
    'Done.',
  ];
  const { home, cwd, answers } = withCoder({ turns: [turn] }, 'allow: ["shell:npm test"]');
  symlinkSync(home.root, join(cwd, 'link'));
  const { stdout, stderr } = await home.run(['ask', '--agent', 'coder', '--allow', 'write', 'Do it'], { cwd });
  expect(stdout).toBe('Done.\n');
  expect(stderr).toContain('[failed] blocked');
  const [yes, no] = ['allow_once', 'reject_once'];
  expect(answers()).toEqual([yes, no, no, yes, no, no, no]);
});

test('in an isolated copy, edits inside it need nobody, and commands still do', async () => {
  const { home, cwd, answers } = withCoder({ turns: [[edits('notes.txt'), edits('../out'), runs('ls'), 'Done.']] });
  const tools = { allow: [], isolation: { root: cwd, readOnly: [] } };
  expect(await answer(home, { cwd, tools }, { agent: 'coder' })).toMatchObject({ text: 'Done.' });
  expect(answers()).toEqual(['allow_once', 'reject_once', 'reject_once']);
});

test('requests that come together are asked one by one, and "always" holds for the rest', async () => {
  const together = [runs('npm test a'), runs('npm test b')];
  const { home, spawn, answers } = withCoder({ turns: [[{ together }, 'Done.']] });
  const id = await spawn();
  await asked(home, id).toBe('run a command');
  await home.arka('subagent', 'approve', id, '--always');
  await home.arka('subagent', 'wait', id);
  expect(answers()).toEqual(['allow_once', 'allow_once']);
});

test('an agent that stops at a refusal is told the reason, and answers', async () => {
  const turns = [[runs('npm publish'), { end: { stopReason: 'cancelled' } }], ['I did not publish.']];
  const { home, spawn, prompts } = withCoder({ turns });
  const id = await spawn();
  await asked(home, id).toBe('run a command');
  await home.arka('subagent', 'deny', id, 'Not on a Friday');
  expect(await home.arka('subagent', 'wait', id)).toBe('I did not publish.\n');
  expect(prompts()[1]).toContain('Not on a Friday');
});

test('one that only ever asks and stops fails', async () => {
  const { home, prompts } = withCoder({ turns: [[runs('ls')]] });
  expect((await answer(home, { tools: { allow: [] } }, { agent: 'coder' })).error).toContain('stopped before');
  expect(prompts()).toHaveLength(4);
});

test('it is said when an agent has no asking mode, and when it acts unasked', async () => {
  const edit = { sessionUpdate: 'tool_call', toolCallId: 'e', title: 'Edit', kind: 'edit', status: 'completed' };
  const { home } = withCoder({ modes: ['bold'], turns: [[edit, 'Done.']] });
  expect((await answer(home, {}, { agent: 'coder' })).notes).toEqual([
    'coder could not be put in an asking mode, so it may act without your approval.',
    'coder changed a file without asking.',
  ]);
});

test.each([
  ['cancel', 'cancelled', []],
  ['timeout', 'timed_out', ['--timeout', '3s']],
  ['a lost worker', 'lost', []],
])('%s ends the agent and what it started', async (how, outcome, args) => {
  const { home, spawn, heard } = withCoder({ turns: [[{ child: true }, { until: 'never' }]] });
  const id = await spawn(...args);
  await expect.poll(() => home.has('child') && home.read('child')).toBeTruthy();
  const child = identify(Number(home.read('child')));
  if (how === 'cancel') await home.arka('subagent', 'cancel', id);
  if (outcome === 'lost') process.kill(home.record(id).pid, 'SIGKILL');
  await home.run(['subagent', 'wait', id]);
  expect(home.record(id).outcome).toBe(outcome);
  await expect.poll(() => isAlive(child)).toBe(false);
  expect(heard('session/cancel')).toHaveLength(outcome === 'lost' ? 0 : 1);
});

test('resume loads the session, logs no replay, and counts only the new cost', async () => {
  const cost = (amount) => ({ sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount, currency: 'USD' } });
  const turns = [
    [cost(1), 'First.'],
    [cost(1.5), 'Second.'],
  ];
  const { home, spawn, events, heard, prompts } = withCoder({ turns });
  const id = await spawn('--sync', '--model', 'large');
  expect(await home.arka('subagent', 'resume', id, 'More', '--sync')).toContain('Second.');
  expect(heard('session/load')).toMatchObject([{ sessionId: 'session-1' }]);
  expect(heard('session/set_mode')).toHaveLength(2);
  expect(heard('session/set_config_option')).toMatchObject([{ value: 'large' }, { value: 'large' }]);
  expect(prompts()[1]).toBe('More');
  expect(ofType(events(id), 'text').map(({ text }) => text)).toEqual(['First.', 'Second.']);
  expect(ofType(events(id), 'usage').map((event) => event.cost)).toEqual([1, 0.5]);
});

test.each([{ loads: false }, { forgets: true }])('with %o, a new session is told the work so far', async (lack) => {
  const { home, spawn, prompts } = withCoder({ ...lack, turns: [['First.'], ['Second.']] });
  await home.arka('subagent', 'resume', await spawn('--sync'), 'More', '--sync');
  expect(prompts()[1]).toMatch(/Do it.*First\..*More/s);
});

test.each([true, false])('a message steers if the agent can (%s), and else is the next prompt', async (steers) => {
  const { home, spawn, heard, prompts } = withCoder({ steers, turns: [[{ until: 'go' }, 'One.'], ['Two.']] });
  const id = await spawn();
  await expect.poll(prompts).toHaveLength(1);
  await home.arka('subagent', 'send', id, 'Also this');
  if (steers) await expect.poll(() => heard('steering')).toMatchObject([{ prompt: [{ text: 'Also this' }] }]);
  home.write('go', '');
  expect(await home.arka('subagent', 'wait', id)).toBe(steers ? 'One.\n' : 'One.\n\nTwo.\n');
  expect(prompts().slice(1)).toEqual(steers ? [] : ['Also this']);
});

test('the agent is handed its MCP servers, and no key reaches the log', async () => {
  const key = 'sk-test-0123456789abcdef';
  const home = makeHome({ GROQ_API_KEY: key });
  home.write('config/mcp.json', { mcpServers: { notes: { command: 'notes', env: { A: 'b' } } } });
  const turn = [runs(`echo ${key}`), key.slice(0, 9), key.slice(9)];
  const { spawn, heard, events } = withCoder({ turns: [turn] }, 'mcp: [notes]', home);
  const id = await spawn('--sync', '--allow', 'shell');
  expect(heard('session/new')[0].mcpServers).toMatchObject([{ command: 'notes', env: [{ name: 'A', value: 'b' }] }]);
  expect(JSON.stringify(events(id))).not.toContain(key);
  expect(home.record(id).result).toBe('[hidden]');
});

test.each([['reset'], ['delete'], ['prune', '--older-than', '1d']])(
  'a session that knew a chat before its %s is not loaded again',
  async (command, ...options) => {
    const { home, spawn, heard, prompts } = withCoder({ turns: [['Done.']] });
    pythonPush(home, chatOf('cli', 'a'), 'An old secret');
    const id = await spawn('--sync', '--session-channel', 'cli', '--session-chat-id', 'a');
    await home.arka('session', command, 'cli', 'a', ...options);
    await home.arka('subagent', 'resume', id, 'More', '--sync');
    expect(heard('session/load')).toEqual([]);
    expect(prompts().map((prompt) => prompt.includes('old secret'))).toEqual([true, false]);
  },
);

test('a write over a file shows what it would replace, and leaving the asking mode is said', async () => {
  const { ask } = edits('notes.txt');
  const overwrite = { ask: { ...ask, content: [{ ...ask.content[0], oldText: null }] } };
  const bold = { sessionUpdate: 'current_mode_update', currentModeId: 'bold' };
  const { home, cwd } = withCoder({ turns: [[overwrite, bold, 'Done.']] });
  const details = [];
  const approve = async ({ detail }) => ({ approved: details.push(detail) > 0 });
  const { notes } = await answer(home, { cwd, tools: { allow: [], approve } }, { agent: 'coder' });
  expect(details).toEqual([expect.stringContaining('-old\n+new')]);
  expect(notes).toEqual([expect.stringContaining('switched to its mode bold')]);
});

test('a call that a cancel cuts short is not shown as a success, and output loses its fence', async () => {
  const call = (toolCallId, more) => ({ sessionUpdate: 'tool_call', toolCallId, title: toolCallId, ...more });
  const content = [{ type: 'content', content: { type: 'text', text: '```console\nhi\n```' } }];
  const killed = { sessionUpdate: 'tool_call_update', toolCallId: 'long', status: 'completed' };
  const turn = [call('quick', { status: 'completed', content }), call('long'), { until: 'never', after: killed }];
  const { home, spawn, events } = withCoder({ turns: [turn] });
  const id = await spawn();
  await expect.poll(() => ofType(events(id), 'tool_call')).toHaveLength(2);
  await home.arka('subagent', 'cancel', id);
  expect(ofType(events(id), 'tool_result')).toMatchObject([
    { ok: true, output: 'hi', summary: '1 line' },
    { ok: false, summary: 'stopped' },
  ]);
});
