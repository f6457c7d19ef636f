import { execFile, spawnSync } from 'node:child_process';
import { chmodSync, closeSync, existsSync, mkdirSync, openSync, readdirSync, truncateSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/base/limits.ts';
import { ARKA, type Home, makeHome } from '../helpers/home.ts';
import { needsThat } from '../helpers/needs.ts';
import { trips, tripwire } from './tripwire.ts';

const PUSH = ['session', 'push', 'cli', 'a', 'user'];
const FILE = 'config/message-sessions/cli_a.json';
const texts = async (home: Home) => (await home.turns('cli', 'a')).map((turn) => turn.text);

/** A mount namespace of its own, which ends with the script. */
const PRIVATE_MOUNTS = ['unshare', '--map-root-user', '--mount'];
const MOUNTS = 'a Linux that lets users make mount namespaces';
const mayMount =
  spawnSync('unshare', [...PRIVATE_MOUNTS.slice(1), 'mount', '-t', 'tmpfs', 'none', '/tmp']).status === 0;

/** Runs a script in which `arka` prints its exit code if it fails, and gives stdout and stderr as one text. */
async function shell(home: Home, script: string, wrapper: string[] = []) {
  const prelude = 'exec 2>&1; arka() { "$NODE" "$ARKA" "$@" || echo "exit $?" >&2; }';
  const [file, ...args] = [...wrapper, '/bin/sh', '-c', `${prelude}\n${script}`];
  const env = { ...home.env, NODE: process.execPath, ARKA };
  return (await promisify(execFile)(file, args, { env, cwd: home.root })).stdout;
}

test('lock holders paused past the stale time overwrite nothing when they wake', async () => {
  const pauses = ['openSync', 'writeFileSync', 'rename'].map((only) => ({ only, home: makeHome() }));
  await Promise.all(
    pauses.map(async ({ only, home }) => {
      await home.arka(...PUSH, 'first');
      const armed = tripwire(home, { role: 'session', only, step: 1, signal: 'SIGSTOP', log: 'stops' });
      const sleeper = home.start([...PUSH, 'paused'], armed);
      await expect.poll(() => trips(home, 'stops')).toHaveLength(1);
      await home.arka(...PUSH, 'meanwhile');
      sleeper.child.kill('SIGCONT');
      expect((await sleeper.done).code).toBe(0);
      expect(await texts(home)).toEqual(['first', 'meanwhile', 'paused']);
    }),
  );
});

test('a push waits for a writer that rewrites the file in place, as Python Arka does', async () => {
  const home = makeHome();
  const content = JSON.stringify({ turns: [{ text: 'from Python' }] });
  const descriptor = openSync(home.write(FILE, ''), 'w');
  writeSync(descriptor, content.slice(0, 10));
  const pushing = home.run([...PUSH, 'ours']);
  const locks = join(home.sessions, '.locks');
  // It writes nothing more, but stays fresh, until the push is inside its lock.
  await expect
    .poll(() => writeSync(descriptor, content[0], 0) && existsSync(locks) && readdirSync(locks))
    .toHaveLength(1);
  writeSync(descriptor, content.slice(10));
  closeSync(descriptor);
  expect(await pushing).toMatchObject({ code: 0, stderr: '' });
  expect(await texts(home)).toEqual(['from Python', 'ours']);
});

test('a full disk refuses writes, keeps what was stored, and recovers', async () => {
  needsThat(mayMount, MOUNTS);
  const home = makeHome({ AGENT_COMMAND: 'echo result', CONFIG_DIR: 'disk/config', CACHE_DIR: 'disk/cache' });
  const script = `mkdir disk; mount -t tmpfs -o size=256k none disk
    arka session push cli a user before
    cat /dev/zero > disk/filler 2>/dev/null
    arka session push cli a user refused; arka session reset cli a; arka subagent spawn refused
    rm disk/filler
    arka session push cli a user after; arka session context cli a; arka subagent list`;
  const output = await shell(home, script, PRIVATE_MOUNTS);
  expect(output.match(/the disk is full: .+\nFree some space.*\nexit 1\n/g)).toHaveLength(3);
  expect(output).toMatch(/\nUSER: before\nUSER: after\nNo sub-agents\.\n$/);
});

test('a run that fills the disk fails, and its chat is told once there is room', async () => {
  needsThat(mayMount, MOUNTS);
  const home = makeHome({ AGENT_COMMAND: 'seq 200000', CACHE_DIR: 'disk' });
  const script = `mkdir disk; mount -t tmpfs -o size=256k none disk
    arka subagent spawn work --session-channel cli --session-chat-id a --sync
    mount -o remount,size=8m disk; arka subagent list`;
  const output = await shell(home, script, PRIVATE_MOUNTS);
  expect(output).toMatch(/exit 1\n\[(error|lost)\] \w{10}/);
  expect(await home.turns('cli', 'a')).toMatchObject([{ role: 'system', text: expect.stringContaining('failed') }]);
});

test('a write that the file size limit cuts short leaves the old file', async () => {
  const home = makeHome();
  await home.arka(...PUSH, 'before');
  const output = await shell(home, `ulimit -f 4; arka session push cli a user ${'x'.repeat(9000)}`);
  expect(output).toMatch(/^Push blocked: the file size limit was reached: .*cli_a\.json\n.*\nexit 1\n$/);
  expect(await texts(home)).toEqual(['before']);
});

test('a read-only folder refuses writes by name, and can be read', async () => {
  needsThat(mayMount || process.getuid() !== 0, MOUNTS);
  const home = makeHome();
  const folders = [home.sessions, home.cache];
  home.write(FILE, { turns: [{ text: 'before' }] });
  mkdirSync(home.cache);
  // Root ignores permissions.
  const mount = mayMount ? 'for d in config cache; do mount --bind $d $d; mount -o remount,bind,ro $d; done' : '';
  for (const folder of folders) chmodSync(folder, 0o500);
  const script = `${mount}\narka session push cli a user refused; arka session context cli a; arka heartbeat status`;
  const output = await shell(home, script, mayMount ? PRIVATE_MOUNTS : []);
  for (const folder of folders) chmodSync(folder, 0o700);
  expect(output).toMatch(
    /^Push blocked: (the folder is read-only|permission denied): .*message-sessions\n.*\nexit 1\n/,
  );
  expect(output).toMatch(/USER: before\n.*Channels: sessions=1/s);
});

test('a closed output pipe stops the printing, not the work', async () => {
  const home = makeHome({ AGENT_COMMAND: 'seq 100000' });
  const script = 'arka ask --chat-id a count | head -n 1; arka session export cli a | head -n 1';
  expect(await shell(home, script)).toBe('1\n# cli:a\n');
  expect((await texts(home))[1]).toMatch(/\n100000$/);
});

test('a stored turn is not called blocked because its receipt cannot print', async () => {
  needsThat(existsSync('/dev/full'), '/dev/full, which Linux has');
  const home = makeHome();
  const output = await shell(home, 'arka session push cli a user kept > /dev/full');
  expect(output).toBe('arka: could not write the output: the disk is full\nexit 1\n');
  expect(await texts(home)).toEqual(['kept']);
});

test('what is past a size limit is refused without being read to its end', async () => {
  const home = makeHome();
  expect(await shell(home, 'yes 2>/dev/null | arka session push cli a user -')).toMatch(/^Push blocked: text too long/);
  const pushOf = (length) => home.run([...PUSH, '-'], { input: 'x'.repeat(length) });
  expect((await pushOf(LIMITS.turnChars + 1)).stderr).toContain('up to 1,000,000 characters');
  expect((await pushOf(LIMITS.turnChars)).code).toBe(0);
  expect((await home.run(['session', 'reset', 'cli', 'x'.repeat(257)])).stderr).toContain('up to 256 characters');

  truncateSync(join(home.root, FILE), 2 ** 36);
  expect((await home.run(['session', 'list'])).stderr).toContain('larger than 128 MiB');
  truncateSync(home.write('config/.env', ''), 2 ** 36);
  expect((await home.run(['session', 'list'])).stderr).toContain('.env: larger than 1 MiB');
});

test('an engine that prints without end is stopped at the limit of the log', async () => {
  const home = makeHome({ AGENT_COMMAND: `yes ${'x'.repeat(200)} >&2` });
  const { code, stderr } = await home.run(['subagent', 'spawn', 'work', '--sync']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('its output passed 128 MiB')]);
});
