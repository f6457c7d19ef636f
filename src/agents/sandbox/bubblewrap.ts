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
interface Starter {
  child: ChildProcess;
  /** Sends a line of script, and gives the line that it prints. */
  ask(script: string): Promise<string>;
  ended: Promise<unknown>;
}

/**
 * One sandbox lasts for all of a run's commands. So they share a /tmp and a loopback of their own, and a server that one
 * starts is there for the next.
 */
export class Bubblewrap implements Sandbox {
  readonly #scratch = makeScratch();
  #starter: Promise<Starter> | undefined;

  constructor(private readonly request: SandboxRequest) {
    // It starts while the model thinks. A failure is reported by the command that meets it.
    this.#started().catch(() => {});
  }

  async run({ line, cwd, signal, onOutput }: SandboxCall): Promise<number> {
    const starter = await this.#started();
    signal.throwIfAborted();
    const id = randomId();
    const job = `${this.request.job}.${id}`;
    const path = join(this.#scratch, id);
    makePipes(path);
    const { reader, writer } = openPipe(path);
    reader.setEncoding('utf8').on('data', (text: string) => onOutput(text, 'stdout'));
    const command = `cd ${shellWord(cwd)} && ${JOB_VARIABLE}=${shellWord(`${job}.`)} exec setsid /bin/sh -c ${shellWord(line)}`;
    const exit = starter.ask(`(${command}) </dev/null >${PIPES}/${id} 2>&1; echo $?`);
    let over = false;
    let ending: Promise<void> | undefined;
    const end = (): void => {
      // A command that hides from the search, or had not begun, is ended with the whole sandbox.
      ending = endJob(job).then(async () => {
        await drained([reader]);
        if (!over) starter.child.kill('SIGKILL');
      });
    };
    signal.addEventListener('abort', end);
    try {
      const code = await exit.finally(() => {
        over = true;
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
    const starter = await this.#starter?.catch(() => undefined);
    // Every process in the sandbox ends with its first.
    starter?.child.stdin?.end();
    await starter?.ended;
    rmSync(this.#scratch, { recursive: true, force: true });
  }

  #started(): Promise<Starter> {
    this.#starter ??= this.#start();
    return this.#starter;
  }

  async #start(): Promise<Starter> {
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
      this.#starter = undefined;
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
