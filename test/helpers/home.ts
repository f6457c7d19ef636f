import { spawn, spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { createContext } from '../../src/base/context.ts';
import { identify, signalProcess } from '../../src/base/processes/process-identity.ts';
import { endJob } from '../../src/base/processes/process-tree.ts';
import { needsThat } from './needs.ts';

export const DIST = resolve(process.env.ARKA_DIST ?? 'dist');
export const ARKA = join(DIST, 'arka.js');
/** The Node that runs the built program, which need not be the one that runs the tests. */
export const NODE = process.env.ARKA_NODE ?? process.execPath;
export const PYTHON_HOME = resolve('test/fixtures/python-home');

type Env = Record<string, string>;
type RunOptions = { env?: Env; input?: string | Buffer; cwd?: string; program?: string };

/** A temporary HOME for one test. Whatever the test started in it is ended, and the folder removed, afterwards. */
export function makeHome(extraEnv: Env = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'arka-test-')));
  const config = join(root, 'config');
  const cache = join(root, 'cache');
  const env: Env = {
    HOME: root,
    PATH: process.env.PATH ?? '',
    TZ: 'UTC',
    LANG: 'C.UTF-8',
    CONFIG_DIR: config,
    CACHE_DIR: cache,
    // Nothing can listen on port 0, so no test reaches a developer's own Ollama.
    OLLAMA_HOST: '127.0.0.1:0',
    ...extraEnv,
  };
  const started = [];

  const home = {
    root,
    config,
    cache,
    env,
    sessions: join(config, 'message-sessions'),
    subagents: join(cache, 'subagents'),

    /** For calling operations in this process. */
    context: (more: Env = {}) => ({ ...createContext({ ...env, ...more }, ARKA), cwd: () => root }),

    /** Starts the built program. `output` grows as it prints, and `done` resolves when it has ended. */
    start(args: string[], options: RunOptions = {}) {
      const child = spawn(NODE, [options.program ?? ARKA, ...args], {
        env: { ...env, ...options.env },
        cwd: options.cwd ?? root,
        // Without the developer's terminal, as in CI.
        detached: true,
      });
      if (child.pid) home.adopt(child.pid);
      const output = { stdout: '', stderr: '' };
      child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
      child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
      child.stdin.on('error', () => {}).end(options.input);
      const done = new Promise<{ code: number | null; stdout: string; stderr: string }>((finish) =>
        child.on('close', (code) => finish({ code, ...output })),
      );
      return { child, output, done };
    },

    run: (args: string[], options: RunOptions = {}) => home.start(args, options).done,

    /** Runs a command that file permissions apply to. Nothing is closed to root, so root runs it as a plain user. */
    runAsUser(...args: string[]) {
      const asUser = process.getuid() === 0 ? ['unshare', '--map-user=1000'] : [];
      const run = (...line: string[]) => spawnSync('env', [...asUser, ...line], { env, cwd: root, encoding: 'utf8' });
      needsThat(run('true').status === 0, 'a user other than root, or user namespaces');
      return run(NODE, ARKA, ...args);
    },

    /** Runs a command that must succeed, and gives its stdout. */
    async arka(...args: string[]) {
      const { code, stdout, stderr } = await home.run(args);
      if (code !== 0) throw new Error(`arka ${args.join(' ')} exited with ${code}: ${stderr}`);
      return stdout;
    },

    json: async (...args: string[]) => JSON.parse(await home.arka(...args, '--json')),

    /** Spawns a sub-agent and gives its id. */
    spawn: async (task: string, ...args: string[]) =>
      (await home.json('subagent', 'spawn', task, ...args)).id as string,

    record: (id: string) => JSON.parse(readFileSync(join(home.subagents, `${id}.json`), 'utf8')),

    turns: async (channel: string, chatId: string) =>
      (await home.json('session', 'resume', channel, chatId, '--all')).turns,

    /** Writes text, bytes or JSON at a path relative to the home. */
    write(path: string, content: unknown) {
      const file = resolve(root, path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(
        file,
        typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
      );
      return file;
    },

    read: (path: string) => readFileSync(resolve(root, path), 'utf8'),

    has: (path: string) => existsSync(resolve(root, path)),

    copyPythonHome() {
      for (const folder of ['config', 'cache'])
        cpSync(join(PYTHON_HOME, folder), join(root, folder), { recursive: true });
    },

    /** Has a process ended with the test. */
    adopt(pid: number) {
      const identity = identify(pid);
      if (identity) started.push(identity);
    },
  };

  onTestFinished(async () => {
    for (const identity of started) signalProcess(identity, 'SIGKILL');
    for (const name of existsSync(home.subagents) ? readdirSync(home.subagents) : []) {
      try {
        const run = home.record(name.replace(/\.json$/, ''));
        if (run.pid) signalProcess({ pid: run.pid, start: run.pid_start }, 'SIGKILL');
        if (run.pid && !run.finished) await endJob(`${run.id}-${run.attempt}`);
      } catch {
        // Not a record, or one that the test damaged.
      }
    }
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  });
  return home;
}

export type Home = ReturnType<typeof makeHome>;

/** A shell command that waits until the test writes `name` in its home. */
export function untilFile(name: string) {
  return `while [ ! -e "$HOME/${name}" ]; do sleep 0.02; done`;
}
