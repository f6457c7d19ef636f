import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runProgram } from '../../base/processes/run-program.ts';
import type { Env } from '../../base/settings/paths.ts';
import { EngineFailure, type EngineRequest, quotedCause } from './engine.ts';

const STDERR_KEPT = 2000;

/** The environment and working folder for an engine's program. */
export interface ProgramSetup {
  env: Env;
  /** Without it, the program gets an empty folder that lasts for one answer. */
  cwd?: string;
}

/** `name` is what a failure calls it. */
export type Program = { name: string; file: string; args: string[] } & ProgramSetup;

export type ProgramRequest = Pick<EngineRequest, 'job' | 'signal' | 'instructions' | 'prompt' | 'emit'>;

/** A program has no system message, so its instructions lead its prompt. */
export function withInstructions(instructions: string | undefined, prompt: string): string {
  if (!instructions) return prompt;
  return `[Instructions]\n${instructions}\n\n${prompt}`;
}

export async function inWorkFolder<T>({ cwd }: ProgramSetup, work: (cwd: string) => Promise<T>): Promise<T> {
  if (cwd !== undefined) return work(cwd);
  const empty = mkdtempSync(join(tmpdir(), 'arka-guest-'));
  try {
    return await work(empty);
  } finally {
    rmSync(empty, { recursive: true, force: true });
  }
}

/** Runs a program that reads the prompt from stdin and prints the answer. */
export async function answerWithProgram(
  program: Program,
  { job, signal, instructions, prompt, emit }: ProgramRequest,
): Promise<void> {
  let stderr = '';
  const onOutput = (text: string, stream: 'stdout' | 'stderr'): void => {
    if (stream === 'stderr') stderr = (stderr + text).slice(-STDERR_KEPT);
    emit({ type: stream === 'stdout' ? 'text' : 'stderr', text });
  };
  const input = withInstructions(instructions, prompt);
  const code = await inWorkFolder(program, (cwd) => runProgram({ ...program, cwd, input, job, signal, onOutput }));
  if (code === 0) return;
  const cause = quotedCause(stderr.trimEnd().split('\n').at(-1) ?? '');
  throw new EngineFailure(`${program.name} exited with code ${code}${cause}`, code);
}
