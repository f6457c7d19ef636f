import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { randomId } from '../text.ts';
import { sleep } from '../wait.ts';
import { endJob, JOB_VARIABLE } from './process-tree.ts';

export interface ProgramCall {
  file: string;
  args: string[];
  cwd: string;
  env: Readonly<Record<string, string>>;
  input?: string;
  /** The work that this program is a part of. Ending that job ends the program and all that it started. */
  job: string;
  signal: AbortSignal;
  onOutput(text: string, stream: 'stdout' | 'stderr'): void;
}

/** How long output may still arrive from a background child that holds the pipes of a program that has ended. */
const DRAIN_MS = 250;

/** Runs a program to its end and gives its exit code. On abort, ends its whole tree and throws the abort's reason. */
export async function runProgram(call: ProgramCall): Promise<number> {
  call.signal.throwIfAborted();
  const job = `${call.job}.${randomId()}`;
  const env = { ...call.env, [JOB_VARIABLE]: `${job}.` };
  // Detached, it has a process group of its own and no terminal to read from.
  const child = spawn(call.file, call.args, { cwd: call.cwd, env, detached: true });
  const closed = new Promise((resolve) => child.once('close', resolve));
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text: string) => call.onOutput(text, stream));
  }
  // A program need not read its input.
  child.stdin.on('error', () => {}).end(call.input);

  let ending: Promise<void> | undefined;
  const end = (): void => {
    // Until the child has been reaped, no other process can have its number.
    const unreaped = child.exitCode === null && child.signalCode === null;
    ending = endJob(job, unreaped ? child.pid : undefined).finally(() => child.kill('SIGKILL'));
  };
  call.signal.addEventListener('abort', end);
  try {
    const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
    await ending;
    await drained(closed);
    if (ending) call.signal.throwIfAborted();
    return code ?? 128 + constants.signals[signal];
  } finally {
    call.signal.removeEventListener('abort', end);
    child.stdout.destroy();
    child.stderr.destroy();
  }
}

async function drained(closed: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  const timeUp = new Promise((resolve) => {
    timer = setTimeout(resolve, DRAIN_MS);
  });
  // The extra turn of the loop reads what is already in the pipes, should this process have been stalled.
  await Promise.race([closed, timeUp.then(() => sleep(10))]);
  clearTimeout(timer);
}
