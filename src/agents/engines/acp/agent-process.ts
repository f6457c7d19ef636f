import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { drained } from '../../../base/processes/pipes.ts';
import { endJob, JOB_VARIABLE } from '../../../base/processes/process-tree.ts';
import { shellExitCode } from '../../../base/processes/run-program.ts';
import { randomId } from '../../../base/text.ts';
import { waitUntil } from '../../../base/wait.ts';
import { quotedCause } from '../engine.ts';
import type { ProgramSetup } from '../program-engine.ts';

const STDERR_KEPT = 8000;
/** The time that it gets to save its session after its stdin has closed. */
const GOODBYE_MS = 1500;

/** A coding agent's program, and all that it starts. */
export class AgentProcess {
  readonly child: ChildProcessWithoutNullStreams;
  /** Resolves to its exit code once its stderr has been read. */
  readonly exited: Promise<number>;
  readonly #job: string;
  #stderr = '';

  constructor(command: string, { cwd, env }: ProgramSetup, job: string) {
    this.#job = `${job}.${randomId()}`;
    const options = { cwd, env: { ...env, [JOB_VARIABLE]: `${this.#job}.` }, detached: true };
    const child = spawn('/bin/sh', ['-c', command], options);
    this.child = child;
    this.exited = new Promise<number>((resolve) => {
      child.once('exit', (code, signal) => resolve(shellExitCode(code, signal)));
      child.once('error', (error) => {
        this.#stderr = error.message;
        resolve(1);
      });
    }).then((code) => drained([child.stderr]).then(() => code));
    child.stdin.on('error', () => {});
    // Agents log freely here, so it is shown only as the cause of a failure.
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-STDERR_KEPT);
    });
  }

  get running(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  /** The line of stderr that best explains a failure. After a crash, that is above the stack trace. */
  get lastWords(): string {
    const lines = this.#stderr.trim().split('\n');
    return quotedCause(lines.findLast((line) => /^\S*error\b/i.test(line)) ?? lines.at(-1) ?? '');
  }

  async end({ politely }: { politely: boolean }): Promise<void> {
    const { child } = this;
    // Once it has exited, its PID may have been reused.
    const group = this.running ? child.pid : undefined;
    child.stdin.end();
    if (politely) await waitUntil(() => !this.running, GOODBYE_MS, 2);
    await endJob(this.#job, { group });
    child.stdout.destroy();
    child.stderr.destroy();
  }
}
