import { mkdirSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { makeHome } from '../helpers/home.ts';

test.each(['--background', 'the foreground'])('a webhook in %s outlives the folder that it began in', async (how) => {
  const webhook = { WEBHOOK_ENABLED: '1', WEBHOOK_PORT: '0', WEBHOOK_TOKEN: 'test-token-0123456789' };
  const home = makeHome({ ...webhook, AGENT_COMMAND: 'pwd', OWNER_CHATS: 'shop:1' });
  const cwd = `${home.root}/gone`;
  mkdirSync(cwd);
  home.start(['webhook', 'serve', ...(how === '--background' ? [how] : [])], { cwd, env: { CACHE_DIR: '../cache' } });
  onTestFinished(async () => void (await home.run(['webhook', 'stop'])));
  await expect.poll(async () => (await home.json('webhook', 'status')).pid_alive).toBe(true);
  const { inbox_url } = await home.json('webhook', 'status');
  const ask = async () => {
    const headers = { authorization: `Bearer ${webhook.WEBHOOK_TOKEN}` };
    const body = JSON.stringify({ source: 'shop', chat_id: '1', text: 'Where are you?' });
    return (await (await fetch(inbox_url, { method: 'POST', headers, body })).json()).output;
  };
  expect(await ask()).toBe(cwd);
  rmSync(cwd, { recursive: true });
  expect(await ask()).toBe(home.root);
});
