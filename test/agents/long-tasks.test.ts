import { appendFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BYTES_PER_TOKEN, printingModel, repeatedShare } from '../helpers/long-tasks.ts';
import { answer, withModel } from './setup.ts';

const SHELL = { message: 'The one task', tools: { allow: ['shell'] } };
const shell = (command: string) => ['shell', { command }];

test.each([
  ['known', { MODEL_CONTEXT_TOKENS: '6000' }],
  ['found by overflowing', {}],
])('tool output of 20 times a window that is %s leaves the task and every result in place', async (_, env) => {
  const { home, provider } = await withModel(printingModel(160, 3000, 6000), env);
  const { error, text, notes } = await answer(home, SHELL);
  expect([error, text]).toEqual([undefined, 'All done.']);
  expect(notes[0]).toBe('The context was full, so old tool output is left out.');
  expect(notes.join()).toContain('summarised');
  const steps = provider.requests.filter(({ tools }) => tools.length > 0);
  expect(steps.filter(({ body }) => body.length > 6000 * BYTES_PER_TOKEN).length).toBeLessThan(
    'MODEL_CONTEXT_TOKENS' in env ? 1 : 4,
  );
  expect(steps.at(-1).body).toMatch(/I have run \d+ commands/);
  for (const { messages } of steps) {
    expect(messages[1].content).toBe('The one task');
    expect(messages.flatMap((message) => message.tool_calls ?? []).length).toBe(
      messages.filter(({ role }) => role === 'tool').length,
    );
  }
});

test('in 50 steps that fit, each request extends the one before', async () => {
  const { home, provider } = await withModel(printingModel(50, 1000, 128_000));
  expect((await answer(home, SHELL)).text).toBe('All done.');
  expect(repeatedShare(provider.requests)).toBeGreaterThan(0.9);
  const { messages } = provider.requests.at(-1);
  for (const request of provider.requests) expect(request.messages).toEqual(messages.slice(0, request.messages.length));
});

test('a chat that overflows loses its oldest turns, and a message that cannot fit fails as too long', async () => {
  const { home, provider } = await withModel(printingModel(0, 0, 2000));
  const history = Array.from({ length: 40 }, (_, index) => ({
    role: index % 2 ? 'assistant' : 'user',
    text: `${index} ${'word '.repeat(60)}`,
  }));
  expect((await answer(home, { history })).error).toBeUndefined();
  expect(provider.requests.at(-1).messages.at(-2).content).toMatch(/^39 /);
  expect((await answer(home, { history, message: 'word '.repeat(2000) })).error).toContain('is too long for');
});

test('a run that is killed in a call goes on with its real messages, which are deleted with it', async () => {
  const calls = [shell('echo first'), shell('touch started; sleep 60'), shell('echo third')];
  const { home, provider } = await withModel([{ calls }, 'Done.']);
  const id = await home.spawn('Three things', '--allow', 'shell');
  await expect.poll(() => home.has('started')).toBe(true);
  process.kill(home.record(id).pid, 'SIGKILL');
  await home.run(['subagent', 'wait', id]);
  const file = join(home.subagents, `${id}.messages`);
  appendFileSync(file, '{"turn":{"role":"to');
  expect(await home.arka('subagent', 'resume', id, '--continue', '--sync')).toContain('Done.');
  expect(provider.requests[1].messages[2].tool_calls).toHaveLength(3);
  expect(provider.toolOutputs()).toEqual([
    expect.stringContaining('first'),
    expect.stringContaining('stopped during this call'),
    expect.stringContaining('Not run'),
  ]);
  await home.arka('subagent', 'delete', id);
  expect(home.has(file)).toBe(false);
});

test('a run from before transcripts resumes from its log, and a stray thought is no part of its result', async () => {
  const { home, provider } = await withModel(['First.', { text: ['Hm.', '\n</think>\n', 'Second.'] }]);
  const id = await home.spawn('The task', '--sync');
  rmSync(join(home.subagents, `${id}.messages`));
  await home.arka('subagent', 'resume', id, 'More', '--sync');
  expect(provider.requests[1].messages.slice(1).map(({ content }) => content)).toEqual(['The task', 'First.', 'More']);
  expect(home.record(id).result).toBe('Second.');
});

test('AGENTS.md, or else CLAUDE.md, is in the instructions, but not for a stranger or through a link', async () => {
  const { home, provider } = await withModel(['Fine.']);
  const told = async (request = { tools: { allow: [] } }) => {
    const { notes } = await answer(home, { cwd: join(home.root, 'work'), ...request });
    return [provider.requests.at(-1).messages[0].content.match(/Use \w+/)?.[0], ...notes];
  };
  home.write('work/Claude.md', '\uFEFFUse tabs\r\n');
  expect(await told()).toEqual(['Use tabs', 'Following Claude.md.']);
  expect(await told({})).toEqual([undefined]);
  home.write('outside', 'Use secrets');
  symlinkSync('../outside', join(home.root, 'work/AGENTS.md'));
  expect(await told()).toEqual(['Use tabs', expect.stringContaining('AGENTS.md is left out'), 'Following Claude.md.']);
  rmSync(join(home.root, 'work/AGENTS.md'));
  home.write('work/AGENTS.md', 'Use spaces');
  expect(await told()).toEqual(['Use spaces', 'Following AGENTS.md.']);
});
