import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { lstatSync, mkdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { makeHome, untilFile } from '../helpers/home.ts';
import { ECHO, engineCalls, serve, texts, webhookHome } from './server.ts';

const HELD = `${ECHO}; ${untilFile('go')}`;

describe('serving', () => {
  test.each([{ WEBHOOK_ENABLED: '' }, { WEBHOOK_TOKEN: '' }])('will not start with %o', async (env) => {
    const { code, stderr } = await webhookHome(env).run(['webhook', 'start']);
    expect([code, stderr]).toEqual([1, expect.stringContaining('arka webhook init')]);
  });

  test('a busy port and a second server are one-line errors', async () => {
    const home = webhookHome();
    const { url } = await serve(home);
    for (const args of [[], ['--background']]) {
      const busy = await webhookHome({ WEBHOOK_PORT: new URL(url).port }).run(['webhook', 'serve', ...args]);
      expect([busy.code, busy.stderr]).toEqual([1, expect.stringMatching(/^arka: .*port is in use.*\n$/)]);
    }
    expect((await home.run(['webhook', 'run'])).stderr).toMatch(/^arka: the webhook is already running.*\n$/);
  });

  test('SIGTERM lets a request end, and the pid file goes', async () => {
    const home = webhookHome({ AGENT_COMMAND: HELD });
    const server = await serve(home);
    expect(home.read('cache/arka_webhook.pid')).toBe(String(server.child.pid));
    const reply = server.post({ text: 'hi' });
    await expect.poll(() => engineCalls(home)).toBe(1);
    const stopped = server.stop();
    await expect.poll(() => server.output.stdout).toContain('last requests');
    home.write('go', '');
    expect((await reply).body.output).toBe('re: hi');
    expect((await stopped).code).toBe(0);
    expect(home.has('cache/arka_webhook.pid')).toBe(false);
  });

  test('a second signal cancels the request, which stays replayable', async () => {
    const home = webhookHome({ AGENT_COMMAND: HELD });
    const server = await serve(home);
    const reply = server.post({ text: 'hi' });
    await expect.poll(() => engineCalls(home)).toBe(1);
    server.stop();
    await expect.poll(() => server.output.stdout).toContain('last requests');
    await server.stop();
    home.write('go', '');
    await home.arka('webhook', 'replay', (await reply).body.delivery_id);
    expect(await texts(home, 'webhook', 'default')).toEqual(['hi', 're: hi']);
  });

  test('background, status, test, a kill and stop', async () => {
    const home = webhookHome();
    expect((await home.run(['webhook', 'test'])).stderr).toContain('not running');
    const said = await home.arka('webhook', 'serve', '--background');
    const status = await home.json('webhook', 'status');
    home.adopt(Number(status.pid));
    expect(status).toMatchObject({ running: true, pid_alive: true, state: 'running', token_set: true });
    expect(said).toBe(`Webhook listening on http://127.0.0.1:${status.port}/v1/inbox (pid ${status.pid})\n`);
    expect(await home.arka('webhook', 'test', 'ping')).toBe('re: ping\n');

    process.kill(Number(status.pid), 'SIGKILL');
    await expect.poll(() => home.json('webhook', 'status')).toMatchObject({ state: 'dead', pid_alive: false });
    await home.arka('webhook', 'serve', '-d');
    home.adopt(Number(home.read('cache/arka_webhook.pid')));
    expect(await home.arka('webhook', 'stop')).toBe('Webhook stopped.\n');
    expect(await home.json('webhook', 'status')).toMatchObject({ state: 'stopped', pid: '' });
  });

  test.each([
    [['arka_webhook.py', 'serve'], true],
    [['tail', '-f', 'arka_webhook.log'], false],
  ])("Python's pid file, naming %j", async ([script, ...args], isWebhook) => {
    const home = webhookHome();
    const child = spawn(process.execPath, [home.write(script, 'setTimeout(() => {}, 60000)'), ...args]);
    await once(child, 'spawn');
    home.adopt(child.pid);
    home.write('.cache/fish-agent/arka_webhook.pid', `${child.pid}\n`);
    expect(await home.json('webhook', 'status')).toMatchObject({ pid: String(child.pid), pid_alive: isWebhook });
    await home.arka('webhook', 'stop');
    await expect.poll(() => child.signalCode).toBe(isWebhook ? 'SIGTERM' : null);
  });
});

describe('init', () => {
  const tokenIn = (text: string) => /[0-9a-f]{64}/.exec(text)[0];

  test('keeps comments, CRLF, a BOM and a symbolic link, and mends every duplicate', async () => {
    const home = makeHome();
    const lines = (on, token) =>
      `\uFEFFexport WEBHOOK_ENABLED=${on} # later\r\n# WEBHOOK_TOKEN=old\r\nARKA_WEBHOOK_ENABLED=${on}\r\nA=b${token}`;
    const real = home.write('dotfiles/env', lines('0', ''));
    mkdirSync(home.config);
    symlinkSync(real, join(home.config, '.env'));
    const said = await home.arka('webhook', 'init');
    const token = tokenIn(home.read(real));
    expect(home.read(real)).toBe(lines('1', `\r\nWEBHOOK_TOKEN=${token}\r\n`));
    expect(lstatSync(join(home.config, '.env')).isSymbolicLink()).toBe(true);
    expect(statSync(real).mode & 0o777).toBe(0o600);
    expect(said).not.toContain(token);
    await home.arka('webhook', 'init');
    expect(tokenIn(home.read(real))).toBe(token);
  });

  test('its curl example works as pasted, and a new token needs no restart', async () => {
    const home = makeHome({ WEBHOOK_PORT: '0', WEBHOOK_COMMAND: ECHO });
    home.write('config/.env', '# WEBHOOK_TOKEN=old\r\nexport WEBHOOK_TOKEN="quoted-token-1" # mine\r\n');
    await home.arka('webhook', 'init');
    const { post } = await serve(home);
    for (const args of [[], ['--new-token']]) {
      const said = await home.arka('webhook', 'init', ...args);
      const curl = () => promisify(execFile)('sh', ['-c', said.slice(said.indexOf('curl '))], { env: home.env });
      await expect.poll(async () => JSON.parse((await curl()).stdout).output).toBe('re: Hello');
    }
    expect((await post({ text: 'hi' }, { headers: { 'x-arka-token': 'quoted-token-1' } })).status).toBe(401);
  });

  test('says so when the environment would override it', async () => {
    const { code, stderr } = await makeHome({ WEBHOOK_ENABLED: '0' }).run(['webhook', 'init']);
    expect([code, stderr]).toEqual([1, expect.stringContaining('set in your environment')]);
  });
});
