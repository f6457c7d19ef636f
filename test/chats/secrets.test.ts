import { expect, test } from 'vitest';
import { makeHome } from '../helpers/home.ts';

const KEY = 'sk-live-0123456789abcdef';

test('a key that the user types is stored in no turn, title, task or follow-up', async () => {
  const home = makeHome({ GROQ_API_KEY: KEY, AGENT_COMMAND: 'echo ok' });
  await home.arka('session', 'push', 'cli', 'default', 'user', `Is ${KEY} valid?`, '--title', KEY);
  await home.arka('ask', `And ${KEY}?`);
  const id = await home.spawn(`Check ${KEY}`, '--sync');
  await home.arka('subagent', 'resume', id, `Again ${KEY}`, '--sync');
  const files = ['config/message-sessions/cli_default.json', `cache/subagents/${id}.json`, `cache/subagents/${id}.log`];
  for (const file of files) {
    expect(home.read(file)).toContain('[hidden]');
    expect(home.read(file)).not.toContain(KEY);
  }
});

test('a password that is a plain word is left in an answer', async () => {
  const home = makeHome({ DB_PASSWORD: 'postgres', AGENT_COMMAND: 'echo Use postgres' });
  expect(await home.arka('ask', 'Which database?')).toBe('Use postgres\n');
});
