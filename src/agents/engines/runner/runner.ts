import { type ChildProcess, fork, type StdioOptions } from 'node:child_process';
import { endJob } from '../../../base/processes/process-tree.ts';
import { EngineFailure } from '../engine.ts';
import { answerWithProgram, type Program, type ProgramRequest } from '../program-engine.ts';
import type { Order, Report } from './serve-runner.ts';

// spawn() blocks the event loop for a millisecond or two, which is a third of a webhook request. So a busy server hands
// its spawning to a *runner*, a small child process. A quiet server has none, to save the memory.

/** A server is busy once it starts this many programs in one period, and until that falls below a quarter. */
const BUSY = { programs: 40, periodMs: 2000 };

class Runner {
  readonly #child: ChildProcess;
  readonly #listeners = new Map<number, (report: Omit<Report, 'id'>) => void>();
  #orders = 0;
  #hasStarted = false;

  constructor(arka: string) {
    // Detached, so that Ctrl-C in the server's terminal does not kill the answers in progress.
    const stdio: StdioOptions = ['ignore', 'ignore', 'ignore', 'ipc'];
    this.#child = fork(arka, ['worker', 'runner'], { cwd: '/', execArgv: [], detached: true, stdio });
    const lost = (): void => {
      const failure = { message: 'the process that ran the engine has ended', exitCode: 1 };
      for (const listener of this.#listeners.values()) listener({ failure });
    };
    this.#child.once('message', () => {
      this.#hasStarted = true;
    });
    this.#child.on('message', (report: Report) => this.#listeners.get(report.id)?.(report));
    this.#child.on('disconnect', lost).on('error', lost);
  }

  get isAlive(): boolean {
    return this.#child.connected;
  }

  get isReady(): boolean {
    return this.#hasStarted && this.isAlive;
  }

  /** Lets the runner exit, unless it has work. */
  dismiss(): void {
    if (this.isAlive && this.#listeners.size === 0) this.#child.disconnect();
  }

  async answer(program: Program, { job, instructions, prompt, signal, emit }: ProgramRequest): Promise<void> {
    signal.throwIfAborted();
    const id = this.#orders++;
    const order = (work?: Order['work']): unknown => this.#child.send({ id, work } satisfies Order, () => {});
    const abort = (): unknown => order();
    signal.addEventListener('abort', abort);
    const failure = await new Promise<Report['failure']>((ended) => {
      this.#listeners.set(id, ({ text, failure }) =>
        text === undefined ? ended(failure) : emit({ type: 'text', text }),
      );
      order({ program, job, instructions, prompt });
    });
    signal.removeEventListener('abort', abort);
    this.#listeners.delete(id);
    if (!failure) return;
    if (!this.isAlive) await endJob(job);
    throw new EngineFailure(failure.message, failure.exitCode);
  }
}

let server: { arka: string; programs: number; runner?: Runner } | undefined;

/** Lets this process have a runner, which is started from the script `arka`. Call the result before exiting. */
export function allowRunner(arka: string): () => void {
  const load: typeof server = { arka, programs: 0 };
  const periods = setInterval(() => {
    if (load.programs < BUSY.programs / 4) load.runner?.dismiss();
    load.programs = 0;
  }, BUSY.periodMs);
  server = load;
  return () => {
    clearInterval(periods);
    load.runner?.dismiss();
  };
}

/** Like `answerWithProgram`, but through the runner while this process is a busy server. */
export function answerWithProgramOrRunner(program: Program, request: ProgramRequest): Promise<void> {
  if (server && ++server.programs === BUSY.programs && !server.runner?.isAlive) server.runner = new Runner(server.arka);
  return server?.runner?.isReady ? server.runner.answer(program, request) : answerWithProgram(program, request);
}
