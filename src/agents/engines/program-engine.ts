import { runProgram } from '../../base/processes/run-program.ts';
import { WEBHOOK_TOKENS } from '../../base/secrets.ts';
import type { Settings } from '../../base/settings/settings.ts';
import { oneLine } from '../../base/text.ts';
import { type Engine, EngineFailure, type EngineRequest, requireFolder } from './engine.ts';

const STDERR_KEPT = 2000;
const CAUSE_CHARS = 300;

/** Runs a program that reads the prompt from stdin and prints the answer. `name` is what a failure calls it. */
export async function answerWithProgram(
  settings: Settings,
  program: { name: string; file: string; args: string[] },
  { cwd, job, signal, prompt, emit }: EngineRequest,
): Promise<void> {
  requireFolder(cwd);
  // The user's own agent may need their provider keys. It has no use for the key to our door.
  const env = Object.fromEntries(Object.entries(settings.env).filter(([name]) => !WEBHOOK_TOKENS.includes(name)));
  let stderr = '';
  const onOutput = (text: string, stream: 'stdout' | 'stderr'): void => {
    if (stream === 'stderr') stderr = (stderr + text).slice(-STDERR_KEPT);
    emit({ type: stream === 'stdout' ? 'text' : 'stderr', text });
  };
  const code = await runProgram({ ...program, cwd, env, input: prompt, job, signal, onOutput });
  if (code === 0) return;
  const lastLine = oneLine(stderr.trimEnd().split('\n').at(-1) ?? '');
  // A line that needs cutting is left out, as the cut might fall inside a key and hide it from the mask.
  const cause = lastLine && lastLine.length <= CAUSE_CHARS ? `: ${lastLine}` : '';
  throw new EngineFailure(`${program.name} exited with code ${code}${cause}`, code);
}

export function commandEngine(settings: Settings, command: string): Engine {
  return {
    label: 'command',
    reason: 'AGENT_COMMAND is set',
    takesMessages: false,
    run: (request) =>
      answerWithProgram(settings, { name: 'AGENT_COMMAND', file: '/bin/sh', args: ['-c', command] }, request),
  };
}
