import { withDeadline } from '../../base/deadline.ts';
import { runProgram } from '../../base/processes/run-program.ts';
import { isSecretName, masked, StreamMask } from '../../base/secrets.ts';
import type { Env } from '../../base/settings/paths.ts';
import type { Settings } from '../../base/settings/settings.ts';
import { BoundedText } from './output.ts';
import type { ToolResult, ToolScope } from './tool.ts';

export const COMMAND_SECONDS = 600;

/** Dropping a variable costs less than masking its value, so more names count here than in `isSecretName`. */
const LIKELY_SECRET = /_(KEY|PAT|PASS|PWD|AUTH|DSN)$|PASSWORD|PASSPHRASE|AUTHTOKEN/i;
const URL_WITH_PASSWORD = /:\/\/[^/\s:@]*:[^/\s@]+@/;

/** The variables that Arka was started with, less the secret ones. Nothing from its settings files is among them. */
export function toolEnvironment({ processEnv, secrets }: Settings): Env {
  const isSecret = ([name, value]: [string, string]): boolean =>
    isSecretName(name) || LIKELY_SECRET.test(name) || URL_WITH_PASSWORD.test(value) || masked(value, secrets) !== value;
  const { PATH = '', HOME = '' } = processEnv;
  const kept = Object.entries(processEnv).filter((entry) => !isSecret(entry));
  // These two stay even if a weak password happens to be a word in them.
  return { ...(PATH && { PATH }), ...(HOME && { HOME }), ...Object.fromEntries(kept) };
}

export interface Command {
  /** The command line that the gate judges and the person sees. */
  line: string;
  /** Completes "It wants to …". */
  summary?: string;
  /** What to start, when it is not `sh -c line`. */
  program?: { file: string; args: string[] };
  cwd?: string;
  /** Added to the tool environment. */
  env?: Env;
  seconds?: number;
}

/** Puts a command through the action gate, asks for it unless `shell` is granted, and runs it. */
export async function runCommand(scope: ToolScope, command: Command): Promise<ToolResult> {
  const { settings, workspace, job } = scope;
  const { line, summary = 'run a command', seconds = COMMAND_SECONDS } = command;
  const cwd = command.cwd ?? workspace.root;
  await scope.permit({ grant: 'shell', summary, detail: line, folder: cwd, command: line });

  const text = new BoundedText(scope.maxChars);
  // Masked before it is cut, as a cut could fall inside a key.
  const masks = { stdout: new StreamMask(settings.secrets), stderr: new StreamMask(settings.secrets) };
  const late = `stopped after ${seconds} s`;
  const how = await withDeadline({ seconds, late, signal: scope.signal }, async ({ signal }) => {
    const code = await runProgram({
      ...(command.program ?? { file: '/bin/sh', args: ['-c', line] }),
      cwd,
      env: { ...toolEnvironment(settings), ...command.env },
      job,
      signal,
      onOutput: (piece, stream) => text.add(masks[stream].push(piece)),
    });
    return `exit ${code}`;
  }).catch((error) => {
    if (error !== late) throw error;
    return late;
  });
  text.add(masks.stdout.flush() + masks.stderr.flush());
  return { ok: how === 'exit 0', summary: how, output: `${String(text).trimEnd()}\n[${how}]`.replace(/^\n/, '') };
}
