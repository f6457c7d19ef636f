import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';

export const ARKA = resolve(process.env.ARKA_DIST ?? 'dist', 'arka.js');
export const WEBHOOK_TOKEN = 'benchmark-token-0123456789';

export type Env = Record<string, string>;

export interface Finished {
  stdout: string;
  /** From the start of the program, which leaves out the time that this large process takes to fork. */
  ms: number;
  startedAt: number;
}

/** Milliseconds since 1970, with fractions, so that they compare with another process's clock. */
export const clock = (): number => performance.timeOrigin + performance.now();

/** A temporary HOME. Its programs inherit only PATH, so no NODE_EXTRA_CA_CERTS and none of the user's keys. */
export class Home {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'arka-bench-')));
  readonly config = join(this.root, 'config');
  readonly sessions = join(this.config, 'message-sessions');
  readonly subagents = join(this.root, 'cache', 'subagents');
  readonly env: Env = {
    HOME: this.root,
    PATH: process.env.PATH ?? '',
    LANG: 'C.UTF-8',
    CONFIG_DIR: this.config,
    CACHE_DIR: join(this.root, 'cache'),
    AGENT_COMMAND: 'echo ok',
    WEBHOOK_COMMAND: 'echo ok',
    // Nothing can listen on port 0, so the user's own Ollama is never reached.
    OLLAMA_HOST: '127.0.0.1:0',
    WEBHOOK_ENABLED: '1',
    WEBHOOK_PORT: '0',
    WEBHOOK_TOKEN,
  };

  constructor(readonly chats: number) {}

  /** Runs Arka, and throws unless it exits with one of `codes`. */
  run(args: string[], env: Env = {}, codes: number[] = [0]): Promise<Finished> {
    return this.#node([ARKA, ...args], env, codes);
  }

  async json<T>(args: string[], env?: Env): Promise<T> {
    return JSON.parse((await this.run([...args, '--json'], env)).stdout);
  }

  async bareNode(): Promise<number> {
    return (await this.#node(['-e', '0'], {}, [0])).ms;
  }

  async spawnRun(task: string, env?: Env): Promise<string> {
    return (await this.json<{ id: string }>(['subagent', 'spawn', task], env)).id;
  }

  /** Ends what a part left running. */
  async settle(): Promise<void> {
    for (const service of ['webhook', 'routines']) await this.run([service, 'stop'], {}, [0, 1]);
    for (const { id, status } of await this.json<{ id: string; status: string }[]>(['subagent', 'list']))
      if (status === 'running' || status === 'pending') await this.run(['subagent', 'cancel', id], {}, [0, 1]);
  }

  async remove(): Promise<void> {
    await this.settle();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  async #node(args: string[], env: Env, codes: number[]): Promise<Finished> {
    const options = { env: { ...this.env, ...env }, cwd: this.root };
    const child = spawn(process.execPath, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
    const startedAt = clock();
    const [{ code, ms }, stdout, stderr] = await Promise.all([
      exitOf(child, startedAt),
      text(child.stdout),
      text(child.stderr),
    ]);
    if (!codes.includes(code)) throw new Error(`${args.join(' ')} exited with ${code}: ${stderr}${stdout}`);
    return { stdout, ms, startedAt };
  }
}

export async function withEmptyHome<T>(use: (home: Home) => Promise<T>): Promise<T> {
  const home = new Home(0);
  return use(home).finally(() => home.remove());
}

async function exitOf(child: ChildProcess, startedAt: number): Promise<{ code: number; ms: number }> {
  const [code] = await once(child, 'exit');
  return { code, ms: clock() - startedAt };
}
