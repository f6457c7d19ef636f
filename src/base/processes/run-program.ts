import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import type { Socket } from 'node:net';
import { constants } from 'node:os';
import { randomId } from '../text.ts';
import { discardRest, drained, reopenableStreams } from './pipes.ts';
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
  /** Keeps the pipes open for background children, and discards their output. The caller must end the job. */
  lingers?: boolean;
  /** Saves a few milliseconds for a program that never opens /dev/stdin, /dev/stdout or /dev/stderr by name. */
  plainStreams?: boolean;
}

/** The exit code as a shell reports it: 128 plus the signal's number if a signal killed the program. */
export function shellExitCode(code: number | null, signal: NodeJS.Signals | null): number {
  return code ?? 128 + constants.signals[signal ?? 'SIGKILL'];
}

function start(call: ProgramCall, job: string): { child: ChildProcess; readers: Socket[] } {
  const env = { ...call.env, [JOB_VARIABLE]: `${job}.` };
  const streams = call.plainStreams ? undefined : reopenableStreams(call.input);
  try {
    // Detached, it has a process group of its own and no terminal to read from.
    const child = spawn(call.file, call.args, { cwd: call.cwd, env, detached: true, stdio: streams?.stdio });
    // A program need not read its input.
    child.stdin?.on('error', () => {}).end(call.input);
    // On EMFILE the child has no streams, and its 'error' event follows.
    return { child, readers: streams?.readers ?? ([child.stdout, child.stderr].filter(Boolean) as Socket[]) };
  } catch (error) {
    for (const reader of streams?.readers ?? []) reader.destroy();
    throw error;
  } finally {
    for (const descriptor of streams?.stdio ?? []) closeSync(descriptor);
  }
}

/** Runs a program to its end and returns its exit code. On abort, ends its whole tree and throws the abort's reason. */
export async function runProgram(call: ProgramCall): Promise<number> {
  call.signal.throwIfAborted();
  const job = `${call.job}.${randomId()}`;
  const { child, readers } = start(call, job);
  for (const [index, reader] of readers.entries()) {
    reader.setEncoding('utf8').on('data', (text: string) => call.onOutput(text, index === 0 ? 'stdout' : 'stderr'));
  }

  let ending: Promise<void> | undefined;
  const end = (): void => {
    // Until the child is reaped its PID cannot be reused, so its process group is safe to signal.
    const unreaped = child.exitCode === null && child.signalCode === null;
    ending = endJob(job, { group: unreaped ? child.pid : undefined }).finally(() => child.kill('SIGKILL'));
  };
  call.signal.addEventListener('abort', end);
  try {
    const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
    await ending;
    await drained(readers);
    if (ending) call.signal.throwIfAborted();
    return shellExitCode(code, signal);
  } finally {
    call.signal.removeEventListener('abort', end);
    for (const reader of readers) {
      if (call.lingers) discardRest(reader);
      else reader.destroy();
    }
  }
}
