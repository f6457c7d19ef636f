import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { serve, texts, webhookHome } from '../webhook/server.ts';
import { runs, withCoder } from './acp/coder.ts';

const from = (chat_id, source = 'telegram') => ({ source, chat_id, text: 'Hello' });

test('AGENT_COMMAND answers only own chats; a guest’s message is kept, explained and can be replayed', async () => {
  const home = webhookHome({ AGENT_COMMAND: 'echo mine', WEBHOOK_COMMAND: '', OWNER_CHATS: 'telegram:100' });
  const { post, log, output } = await serve(home);
  expect((await post(from(100))).body.output).toBe('mine');
  for (const message of [from('default', 'cli'), from('200')]) {
    const { body } = await post(message);
    expect(body).toMatchObject({ ok: false, output: '' });
    expect(JSON.stringify(body)).not.toContain(home.root);
  }
  expect(await texts(home, 'telegram', '200')).toEqual(['Hello']);
  const failed = (await log()).find(({ chat_id }) => chat_id === '200');
  expect(JSON.stringify(failed)).toMatch(/WEBHOOK_COMMAND.*OWNER_CHATS/);
  expect(output.stdout + output.stderr).toContain('WEBHOOK_COMMAND');
  expect((await home.run(['webhook', 'init'])).stderr).toContain('WEBHOOK_COMMAND');
  expect((await home.run(['doctor'])).stdout).toMatch(/guests +none.*set WEBHOOK_COMMAND/s);

  home.write('config/.env', `${home.has('config/.env') ? home.read('config/.env') : ''}\nWEBHOOK_COMMAND=echo theirs`);
  // The server takes up to a second to see the edit.
  await expect.poll(async () => (await home.run(['webhook', 'replay', failed.id])).code).toBe(0);
  expect(await texts(home, 'telegram', '200')).toEqual(['Hello', 'theirs']);
});

test('a guests’ command has an empty folder, provider keys, and nothing else of the person’s', async () => {
  const WEBHOOK_COMMAND = '{ pwd; ls -A; echo end; env; } > "$HOME/seen"; touch litter; echo ok';
  const home = webhookHome({
    WEBHOOK_COMMAND,
    GITHUB_TOKEN: 'a',
    SENTRY_DSN: 'b',
    HTTPS_PROXY: 'http://u:p@127.0.0.1:0',
  });
  home.write('config/.env', 'DATABASE_URL=postgres://db/shop\nSHOP=1\nANTHROPIC_API_KEY=sk-ant-0123456789');
  const { post } = await serve(home);
  await post(from('1'));
  await post(from('2'));
  const [folder, end, ...env] = home.read('seen').trim().split('\n');
  expect(end).toBe('end');
  expect(existsSync(folder)).toBe(false);
  const names = env.map((line) => line.split('=')[0]).filter((name) => !/^(PWD|OLDPWD|SHLVL|_)$/.test(name));
  expect(names.sort()).toEqual(['ANTHROPIC_API_KEY', 'ARKA_JOB', 'HOME', 'LANG', 'OLLAMA_HOST', 'PATH', 'TZ']);
});

test.each([
  ['a guest', ''],
  ['an owner', 'telegram:1'],
])('a coding agent that answers %s is refused all that it asks', async (_, OWNER_CHATS) => {
  const home = webhookHome({ OWNER_CHATS, SHOP: '1' });
  const { heard, answers } = withCoder({ turns: [[runs('ls'), 'Sorry.']] }, 'chats: telegram\nallow: shell', home);
  expect((await (await serve(home)).post(from('1'))).body.output).toBe('Sorry.');
  expect(answers()).toEqual(['reject_once']);
  if (OWNER_CHATS) return;
  expect(heard('room')[0].env.SHOP).toBeUndefined();
  expect(heard('session/new')[0].cwd).toContain('arka-guest-');
});
