/** Installs the last commit in both ways that the README gives, into temporary prefixes, and uses what arrives. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { openTerminal } from '../test/helpers/terminal.ts';

const BUNDLED = ['ink', 'react', 'valibot', 'yaml', '@ai-sdk/anthropic', 'croner'];
const PATIENCE_MS = 15 * 60_000;

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'arka-install-')));
const clone = join(scratch, 'clone');

function run(command: string, args: string[], cwd: string, env: NodeJS.ProcessEnv): string {
  return execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: 'pipe', timeout: PATIENCE_MS }).trim();
}

/** As in a user's shell: `npm run` puts this checkout's tools on PATH, where they would hide a missing one. */
function asUser(command: string, args: string[], cwd: string = scratch): string {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(ARKA_DIST|npm_config_(local_|global_)?prefix)$/.test(name)),
  );
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => !folder.endsWith('node_modules/.bin'));
  return run(command, args, cwd, { ...env, PATH: folders.join(delimiter) });
}

function checkPackage(prefix: string): { version: string } {
  const folder = join(prefix, 'lib/node_modules/arka-tui');
  assert.equal(realpathSync(folder), folder, 'npm installed a link, not a copy');
  assert(!existsSync(join(folder, 'node_modules')), 'the package should need no dependencies');
  assert(existsSync(join(folder, 'LICENSE')), 'the licence is missing');
  const notices = readFileSync(join(folder, 'dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
  for (const name of BUNDLED) assert.match(notices, new RegExp(`^${name} \\d`, 'm'), `no notice for ${name}`);
  return JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
}

async function checkInstalled(prefix: string): Promise<void> {
  const { version } = checkPackage(prefix);
  const home = join(prefix, 'home');
  mkdirSync(home);
  const PATH = [join(prefix, 'bin'), dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter);
  // The engine is a command, and the address of Ollama one where nothing can listen.
  const env = { HOME: home, PATH, LANG: 'C.UTF-8', AGENT_COMMAND: 'echo It works', OLLAMA_HOST: '127.0.0.1:0' };
  const use = (command: string, ...args: string[]): string => run(join(prefix, 'bin', command), args, home, env);

  assert.equal(use('arka', '--version'), version);
  assert.equal(use('arka', 'session', 'push', 'cli', 'installed', 'user', 'Hello'), 'Pushed to cli:installed');
  assert.match(use('arka-tui', 'session', 'list'), /^cli:installed/);
  const { id } = JSON.parse(use('subagent', 'spawn', 'Say that it works', '--json'));
  assert.equal(use('subagent', 'wait', id), 'It works');
  assert.match(use('heartbeat', 'status'), /sessions=1 subagents_running=0 subagents_total=1/);
  assert.match(use('arka', 'doctor'), /Nothing needs fixing/);

  for (const [command = '', ...args] of [['arka', 'tui'], ['arka-tui']]) {
    const terminal = openTerminal({ command: join(prefix, 'bin', command), args, env, cwd: home });
    try {
      await terminal.waitFor((screen) => screen.includes('Sessions') && screen.includes('cli:installed'));
      terminal.press('q');
      await terminal.waitForGone('Sessions');
      assert.equal(await terminal.exited, 0, `${command} did not quit cleanly`);
    } finally {
      await terminal.close();
    }
  }
}

async function checkInstall(label: string, args: string[], source: string): Promise<void> {
  const prefix = join(scratch, label);
  asUser('npm', ['install', '--global', '--prefix', prefix, ...args, source]);
  await checkInstalled(prefix);
  console.log(`ok  ${['npm install --global', ...args, label].join(' ')}`);
}

try {
  // A clone of its own, since packing builds, and must not pull dist/ from under a program that is running.
  asUser('git', ['clone', '--quiet', process.cwd(), clone]);
  const tarball = asUser('npm', ['pack', '--silent', '--pack-destination', scratch], clone).split('\n').at(-1) ?? '';
  await checkInstall('tarball', [], join(scratch, tarball));
  // Without the flag, npm reports success and leaves a link to a clone that it has deleted.
  await checkInstall('git-url', ['--install-links'], `git+${pathToFileURL(clone)}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
