import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { autostartStatus, installAutostart, removeAutostart } from '../../src/app/autostart/autostart.ts';
import { launchd } from '../../src/app/autostart/launchd.ts';
import { systemd } from '../../src/app/autostart/systemd.ts';
import { shellWord } from '../../src/base/text.ts';
import { makeHome } from '../helpers/home.ts';
import { needs } from '../helpers/needs.ts';
import { direct, startTelegram } from '../helpers/telegram.ts';

const AWKWARD = 'my "100%" $files & <more>';
const NO_OLLAMA = 'OLLAMA_HOST=127.0.0.1:0\n';
const STAND_IN = [process.execPath, resolve('test/app/service-manager.cjs')].map(shellWord).join(' ');

/** A home whose PATH leads to the stand-ins first, so that no test reaches the machine's own service manager. */
function managedHome(manager?: typeof systemd) {
  const home = makeHome({ GROQ_API_KEY: 'made-up-key-0123456789' });
  Object.assign(home.env, { PATH: `${home.root}/bin:${home.env.PATH}`, CACHE_DIR: join(home.root, AWKWARD) });
  for (const name of ['systemctl', 'loginctl', 'launchctl']) {
    chmodSync(home.write(`bin/${name}`, `#!/bin/sh\nexec ${STAND_IN} ${name} "$@"\n`), 0o755);
  }
  home.write('config/.env', `${NO_OLLAMA}WEBHOOK_ENABLED=1\nWEBHOOK_TOKEN=made-up-token\nWEBHOOK_PORT=0\n`);
  const context = () => [home.context(), manager?.(home.context().settings)] as const;
  onTestFinished(async () => void (await removeAutostart(...context())));
  return { home, context };
}

/** Sets up a bot as the README does, against a stand-in for Telegram. */
async function addBot(home) {
  const telegram = await startTelegram([]);
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const settings = { ...telegram.env, TELEGRAM_CHATS: 1, WEBHOOK_PORT: probe.address().port, WEBHOOK_COMMAND: 'cat' };
  await once(probe.close(), 'close');
  const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
  home.write('config/.env', `${NO_OLLAMA}${lines.join('')}`);
  await home.arka('webhook', 'init');
  const runByHand = async () => {
    const bridge = home.start(['webhook', 'telegram']);
    await expect.poll(() => bridge.output.stderr).toContain('is listening');
    return bridge;
  };
  return { ...telegram, runByHand };
}

describe.each(Object.entries({ systemd, launchd }))('under %s', (_, manager) => {
  test('install starts both from their files, can be repeated, and remove undoes it', async () => {
    const { home, context } = managedHome(manager);
    await home.arka('routines', 'serve', '--background');
    const byHand = autostartStatus(...context())[0].pid;
    home.adopt(byHand);
    await installAutostart(...context());
    const { services, notes } = await installAutostart(...context());
    const running = { installed: true, enabled: true, pid: expect.any(Number) };
    expect(services).toMatchObject([running, running]);
    expect(services[0].pid).not.toBe(byHand);
    expect(notes).toEqual([expect.stringContaining('GROQ_API_KEY')]);
    for (const { path } of services) expect(home.read(path)).not.toContain('made-up');

    expect((await removeAutostart(...context())).removed).toEqual(['scheduler', 'webhook']);
    expect(readdirSync(dirname(services[0].path))).toEqual([]);
    await expect.poll(() => autostartStatus(...context()).map(({ pid }) => pid)).toEqual([undefined, undefined]);
  });

  test('a bot that has been run by hand answers from the services alone', async () => {
    const { home, context } = managedHome(manager);
    const { sent, write, runByHand } = await addBot(home);
    const before = await installAutostart(...context());
    expect([before.services.length, before.notes.at(-1)]).toEqual([2, expect.stringContaining('webhook telegram')]);
    const byHand = await runByHand();
    expect((await home.run(['webhook', 'telegram'])).stderr).toContain('already running');
    const bridge = (await installAutostart(...context())).services[2];
    expect(bridge).toMatchObject({ name: 'bridge', enabled: true, pid: expect.any(Number) });
    expect([(await byHand.done).code, home.read(bridge.path).includes('bot-token')]).toEqual([0, false]);
    write(direct(1, 'still there?'));
    await expect.poll(() => sent).toEqual([{ chat_id: 1, text: expect.stringContaining('still there?') }]);
    expect((await removeAutostart(...context())).removed).toContain('bridge');
  });
});

test('the bridge is listed while it runs, and needs the person once it has ended', async () => {
  const { home } = managedHome();
  const { runByHand } = await addBot(home);
  await home.arka('webhook', 'serve', '--background');
  home.adopt(Number((await home.json('webhook', 'status')).pid));
  const { child, done } = await runByHand();
  const listed = (await home.json('background')).servers.processes.find(({ pid }) => pid === child.pid);
  expect(listed).toEqual({ pid: child.pid, kind: 'server', role: 'bridge', command: 'arka webhook telegram' });
  expect(await home.arka('tui')).not.toContain('bridge is not running');
  child.kill('SIGKILL');
  await done;
  expect(await home.arka('tui')).toContain('The Telegram bridge is not running');
  expect((await home.run(['doctor'])).stdout).toContain('fix: arka webhook telegram');
});

test('systemd finds no fault in the units', async () => {
  const analyze = needs('systemd-analyze');
  const { home, context } = managedHome(systemd);
  await (await addBot(home)).runByHand();
  const paths = (await installAutostart(...context())).services.map(({ path }) => path);
  expect(paths).toHaveLength(3);
  const env = { HOME: home.root, XDG_RUNTIME_DIR: home.root };
  const verdict = spawnSync(analyze, ['verify', '--user', ...paths], { env, encoding: 'utf8' });
  expect(verdict).toMatchObject({ status: 0, stdout: '', stderr: expect.not.stringContaining('arka-') });
});

test('a budget, a choice of model or an address that only the shell has is named', async () => {
  const { home, context } = managedHome(systemd);
  const exported = {
    DAILY_BUDGET: '5',
    MODEL_PRICES: 'mine=1/2',
    LLM_FALLBACK: 'groq:mine',
    GROQ_MODELS: 'mine',
    GROQ_API_KEY_1: 'made-up-key-9876543210',
    OPENAI_BASE_URL: 'http://127.0.0.1:1/v1',
  };
  Object.assign(home.env, exported);
  const { notes } = await installAutostart(...context());
  expect(Object.keys(exported).filter((name) => !notes[0].includes(name))).toEqual([]);
});

test("Python's plist reader takes the launchd job", async () => {
  const python = needs('python3');
  const { home, context } = managedHome(launchd);
  const [{ path }] = (await installAutostart(...context())).services;
  const script = 'import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], "rb"))))';
  expect(JSON.parse(execFileSync(python, ['-c', script, path], { encoding: 'utf8' }))).toMatchObject({
    Label: 'com.arka.scheduler',
    EnvironmentVariables: { CACHE_DIR: home.env.CACHE_DIR },
  });
});

test('the commands leave out a webhook that is off, and keep a file that a person wrote', async () => {
  const { home, context } = managedHome();
  home.write('config/.env', NO_OLLAMA);
  const { path } = autostartStatus(...context())[0];
  home.write(path, 'my own');
  const { code, stdout, stderr } = await home.run(['service', 'install']);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^scheduler: started by .*pid.*\nwebhook: not installed/)]);
  expect(home.read(/kept as (.*)/.exec(stderr)[1])).toBe('my own');
  expect(await home.arka('service')).toBe(stdout);
  expect(await home.arka('service', 'remove')).toBe('Removed the scheduler.\n');
});

test('with no manager to reach, install says so and writes nothing', async () => {
  const { home } = managedHome();
  for (const name of ['systemctl', 'launchctl']) home.write(`bin/${name}`, '#!/bin/sh\necho No bus >&2; exit 1\n');
  const { code, stderr } = await home.run(['service', 'install']);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/No bus\n.*arka routines serve/)]);
  expect(['.config', 'Library'].filter(home.has)).toEqual([]);
});
