import { runProgram } from '../../base/processes/run-program.ts';
import { sleep } from '../../base/wait.ts';
import { EngineFailure, type EngineRequest, quotedCause } from './engine.ts';
import type { Room } from './room.ts';

const STDERR_KEPT = 2000;
const BURST_EVERY_MS = 20;

let burstAt = Number.NEGATIVE_INFINITY;
let burst: Promise<void> | undefined;

/**
 * After Node has forked, it pays for a page fault in each page of memory that it writes to. A busy webhook therefore
 * starts its programs in bursts, and pays once for each. One that comes alone does not wait.
 */
function nextBurst(): Promise<void> | undefined {
  const now = process.uptime() * 1000;
  if (now >= burstAt) {
    const wait = Math.max(0, burstAt + BURST_EVERY_MS - now);
    [burstAt, burst] = [now + wait, wait > 0 ? sleep(wait) : undefined];
  }
  return burst;
}

/** A program has no system message, so its instructions lead its prompt. */
export function withInstructions(instructions: string | undefined, prompt: string): string {
  if (!instructions) return prompt;
  return `[Instructions]\n${instructions}\n\n${prompt}`;
}

/** Runs a program that reads the prompt from stdin and prints the answer. `name` is what a failure calls it. */
export async function answerWithProgram(
  program: { name: string; file: string; args: string[] } & Room,
  { job, signal, instructions, prompt, emit }: EngineRequest,
): Promise<void> {
  let stderr = '';
  const onOutput = (text: string, stream: 'stdout' | 'stderr'): void => {
    if (stream === 'stderr') stderr = (stderr + text).slice(-STDERR_KEPT);
    emit({ type: stream === 'stdout' ? 'text' : 'stderr', text });
  };
  await nextBurst();
  const code = await runProgram({ ...program, input: withInstructions(instructions, prompt), job, signal, onOutput });
  if (code === 0) return;
  const cause = quotedCause(stderr.trimEnd().split('\n').at(-1) ?? '');
  throw new EngineFailure(`${program.name} exited with code ${code}${cause}`, code);
}
