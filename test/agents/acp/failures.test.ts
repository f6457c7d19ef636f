import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { makeHome } from '../../helpers/home.ts';
import { answer } from '../setup.ts';
import { scriptedCommand, withCoder } from './coder.ts';

test.each([
  [{ needsLogin: true }, /^coder needs a login.*log in/],
  [{ version: 7 }, /speaks version 7/],
  [{ turns: [['Half', { crash: 'TypeError: no luck' }]] }, /exited with code 3 before.*: TypeError: no luck$/],
  [{ turns: [[{ print: '{"jsonrpc":"2.0","id\n' }, { until: 'never' }]] }, /not the Agent Client Protocol/],
  [{ turns: [['Half', { end: { stopReason: 'max_tokens' } }]] }, /limit of tokens/],
])('%j fails with its cause', async (script, cause) => {
  expect((await answer(withCoder(script).home, {}, { agent: 'coder' })).error).toMatch(cause);
});

test.each([
  ['echo Usage: bot TEXT', /not the Agent Client Protocol: Usage: bot TEXT/],
  ['yes rubbish', /not the Agent Client Protocol: rubbish/],
  ['echo Welcome; sleep 60', /not the Agent Client Protocol: Welcome/],
  ['no-such-program', /exited with code 127.*not found/],
  ['sleep 60 <&0 & exit 4', /exited with code 4/],
])('`%s` is no agent', async (command, cause) => {
  const home = makeHome();
  home.write('config/agents/odd.md', `---\nacp: ${JSON.stringify(command)}\n---`);
  expect((await answer(home, {}, { agent: 'odd' })).error).toMatch(cause);
});

test('a banner, a log line and an unknown kind of update do no harm', async () => {
  const home = makeHome();
  const params = { sessionId: 'session-1', update: { sessionUpdate: 'novelty' } };
  const novelty = JSON.stringify({ jsonrpc: '2.0', method: 'session/update', params });
  const script = home.write('script.json', { turns: [[{ print: `${novelty}\nA log line\n` }, 'Done.']] });
  home.write('config/agents/default.md', `---\nacp: echo Welcome; ${scriptedCommand(script)}\n---`);
  expect(await home.run(['ask', 'Hi'])).toEqual({ code: 0, stdout: 'Done.\n', stderr: 'A log line\n' });
});

test('a model that the agent lacks is named with those that it has', async () => {
  const { error } = await answer(withCoder({}).home, {}, { agent: 'coder', model: 'huge' });
  expect(error).toMatch(/cannot switch to the model huge.*small, large/);
});

test.each([
  ['claude', 'claude-agent-acp', '@agentclientprotocol/claude-agent-acp', 'default'],
  ['codex', 'codex-acp', '@agentclientprotocol/codex-acp', 'read-only'],
  ['gemini', 'gemini', '@google/gemini-cli', 'default'],
  ['opencode', 'opencode', 'opencode-ai', undefined],
])('%s gives its install line, and once installed works in its asking mode', async (name, program, pack, mode) => {
  const { home, heard } = withCoder({ modes: ['bold', 'default', 'read-only'], turns: [['Done.']] });
  home.env.PATH = `${home.root}/bin`;
  const missing = await home.run(['subagent', 'spawn', '--agent', name, 'Do it']);
  expect(missing).toMatchObject({ code: 1, stderr: expect.stringContaining(`npm install -g ${pack}`) });

  chmodSync(home.write(`bin/${program}`, `#!/bin/sh\nexec ${scriptedCommand(`${home.root}/script.json`)}`), 0o755);
  expect(await home.run(['ask', '--agent', name, 'Hi'])).toEqual({ code: 0, stdout: 'Done.\n', stderr: '' });
  expect(heard('session/set_mode')[0]?.modeId).toBe(mode);
  if (!mode) expect(JSON.parse(heard('room')[0].env.OPENCODE_PERMISSION)).toMatchObject({ bash: 'ask', edit: 'ask' });
  expect((await home.run(['doctor'])).stdout).toMatch(new RegExp(`coding agents +${name}\n`));
});
