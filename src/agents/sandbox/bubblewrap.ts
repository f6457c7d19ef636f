import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { discardRest, drained, makePipes, openPipe } from '../../base/processes/pipes.ts';
import { endJob, JOB_VARIABLE } from '../../base/processes/process-tree.ts';
import { Refusal } from '../../base/refusal.ts';
import { oneLine, randomId, shellWord } from '../../base/text.ts';
import { LINUX_FOLDERS, mountsFor, PIPES } from './mounts.ts';
import { type Sandbox, type SandboxCall, type SandboxRequest, sandboxEnvironment } from './sandbox.ts';
import { makeScratch } from './scratch.ts';
import { systemCallFilter } from './system-call-filter.ts';
import { viewFor } from './view.ts';

export const CONFINEMENT: string[] = [
  ...['--unshare-all', '--cap-drop', 'ALL', '--new-session', '--die-with-parent', '--as-pid-1'],
  ...['--proc', '/proc', '--dev', '/dev'],
];

/** A shell inside the sandbox, which starts each command and prints its exit code. */
interface SandboxShell {
  child: ChildProcess;
  /** Sends a line of script, and gives the line that it prints. */
  ask(script: string): Promise<string>;
  ended: Promise<unknown>;
}

/**
 * One sandbox lasts for all of a run's commands. They share a private /tmp and loopback, so a server that one starts is
 * there for the next.
 */
export class Bubblewrap implements Sandbox {
  readonly #scratch = makeScratch();
  #shell: Promise<SandboxShell> | undefined;

  constructor(private readonly request: SandboxRequest) {
    // Started now, while the model is still thinking. The first command reports any failure.
    this.#started().catch(() => {});
  }

  async run({ line, cwd, signal, onOutput }: SandboxCall): Promise<number> {
    const shell = await this.#started();
    signal.throwIfAborted();
    const id = randomId();
    const job = `${this.request.job}.${id}`;
    const path = join(this.#scratch, id);
    makePipes(path);
    const { reader, writer } = openPipe(path);
    reader.setEncoding('utf8').on('data', (text: string) => onOutput(text, 'stdout'));
    const command = `cd ${shellWord(cwd)} && ${JOB_VARIABLE}=${shellWord(`${job}.`)} exec setsid /bin/sh -c ${shellWord(line)}`;
    const exit = shell.ask(`(${command}) </dev/null >${PIPES}/${id} 2>&1; echo $?`);
    let hasExited = false;
    let ending: Promise<void> | undefined;
    const end = (): void => {
      // If `endJob` missed the command, or it had not started yet, kill the whole sandbox.
      ending = endJob(job).then(async () => {
        await drained([reader]);
        if (!hasExited) shell.child.kill('SIGKILL');
      });
    };
    signal.addEventListener('abort', end);
    try {
      const code = await exit.finally(() => {
        hasExited = true;
        closeSync(writer);
      });
      await drained([reader]);
      return Number(code);
    } finally {
      signal.removeEventListener('abort', end);
      await ending;
      discardRest(reader);
      rmSync(path, { force: true });
      if (ending) signal.throwIfAborted();
    }
  }

  async close(): Promise<void> {
    const shell = await this.#shell?.catch(() => undefined);
    // The shell is PID 1 in the sandbox, so everything there ends with it.
    shell?.child.stdin?.end();
    await shell?.ended;
    rmSync(this.#scratch, { recursive: true, force: true });
  }

  #started(): Promise<SandboxShell> {
    this.#shell ??= this.#start();
    return this.#shell;
  }

  async #start(): Promise<SandboxShell> {
    const { env, job } = this.request;
    const view = await viewFor(this.request, LINUX_FOLDERS);
    const args = [...CONFINEMENT, ...mountsFor(view, this.#scratch), '--remount-ro', '/', '--seccomp', '3', '/bin/sh'];
    const child = spawn('bwrap', args, {
      cwd: '/',
      env: { ...sandboxEnvironment(env, '/tmp'), PATH: view.path, [JOB_VARIABLE]: `${job}.sandbox.` },
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
      detached: true,
    });
    const [input, output, errors, filter] = child.stdio as unknown as [Writable, Readable, Readable, Writable];
    let complaint = '';
    errors.on('data', (text) => {
      complaint = String(text);
    });
    for (const stream of [input, filter]) stream.on('error', () => {});
    filter.end(systemCallFilter());
    const ended = new Promise((resolve) => child.once('error', resolve).once('close', resolve)).then(() => {
      this.#shell = undefined;
    });
    const lines = createInterface(output)[Symbol.asyncIterator]();
    const ask = async (script: string): Promise<string> => {
      input.write(`${script}\n`);
      const { done, value } = await lines.next();
      if (!done) return value;
      await ended;
      const hint = `${oneLine(complaint)} Try again, or ask to run the command with outside_sandbox.`;
      throw new Refusal('conflict', 'the sandbox stopped', hint.trim());
    };
    return { child, ask, ended };
  }
}
