import { runProgram } from '../../base/processes/run-program.ts';
import { EngineFailure, type EngineRequest, quotedCause } from './engine.ts';
import type { ProgramSetup } from './program-setup.ts';

const STDERR_KEPT = 2000;

/** `name` is what a failure calls it. */
export type Program = { name: string; file: string; args: string[] } & ProgramSetup;

export type ProgramRequest = Pick<EngineRequest, 'job' | 'signal' | 'instructions' | 'prompt' | 'emit'>;

/** A program has no system message, so its instructions lead its prompt. */
export function withInstructions(instructions: string | undefined, prompt: string): string {
  if (!instructions) return prompt;
  return `[Instructions]\n${instructions}\n\n${prompt}`;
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
  const code = await runProgram({ ...program, input: withInstructions(instructions, prompt), job, signal, onOutput });
  if (code === 0) return;
  const cause = quotedCause(stderr.trimEnd().split('\n').at(-1) ?? '');
  throw new EngineFailure(`${program.name} exited with code ${code}${cause}`, code);
}
