import { delimiter, isAbsolute } from 'node:path';
import { withDeadline } from '../../base/deadline.ts';
import { runProgram } from '../../base/processes/run-program.ts';
import { StreamMask, withoutSecrets } from '../../base/secrets.ts';
import type { Env } from '../../base/settings/paths.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { LiveOutput } from './live-output.ts';
import { BoundedText } from './output.ts';
import type { ToolResult, ToolScope } from './tool.ts';

export const COMMAND_SECONDS = 600;

/** The variables that Arka was started with, less the secret ones. Of its settings files, only TZ counts. */
export function toolEnvironment({ processEnv, env, secrets }: Settings): Env {
  // Some test runners colour their output even in a pipe, which only costs a model tokens.
  return { NO_COLOR: '1', ...withoutSecrets(processEnv, secrets), ...(env.TZ && { TZ: env.TZ }) };
}

/** For the git commands that Arka runs itself. They take no optional lock, fetch nothing and print English. */
export function gitEnvironment(settings: Settings): Env {
  const inherited = Object.entries(toolEnvironment(settings)).filter(([name]) => !name.startsWith('GIT_'));
  // A relative folder in PATH could find a `git` that the model wrote.
  const PATH = (settings.processEnv.PATH ?? '').split(delimiter).filter(isAbsolute).join(delimiter);
  const fixed = { GIT_OPTIONAL_LOCKS: '0', GIT_ALLOW_PROTOCOL: 'none', LC_ALL: 'C' };
  return { ...Object.fromEntries(inherited), ...(PATH && { PATH }), ...fixed };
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
  /** If set, `line` runs in it, and needs no approval. */
  sandbox?: Sandbox;
}

/** Puts a command through the action gate, asks for it unless `shell` is granted, and runs it. */
export async function runCommand(scope: ToolScope, command: Command): Promise<ToolResult> {
  const { settings, workspace, job } = scope;
  const { line, sandbox, summary = 'run a command', seconds = COMMAND_SECONDS } = command;
  const cwd = command.cwd ?? workspace.root;
  await scope.permit({ grant: 'shell', summary, detail: line, folder: cwd, command: line, confined: Boolean(sandbox) });
  scope.startsProcesses();

  const text = new BoundedText(scope.maxChars);
  // Masked before it is cut, as a cut could fall inside a key.
  const masks = { stdout: new StreamMask(settings.secrets), stderr: new StreamMask(settings.secrets) };
  const live = new LiveOutput(scope.progress);
  const onOutput = (piece: string, stream: keyof typeof masks): void => {
    const shown = masks[stream].push(piece);
    text.add(shown);
    live.add(shown);
  };
  const program = command.program ?? { file: '/bin/sh', args: ['-c', line] };
  const env = { ...toolEnvironment(settings), ...command.env };
  const late = `stopped after ${seconds} s`;
  const ending = await withDeadline({ seconds, late, signal: scope.signal }, async ({ signal }) => {
    const call = { cwd, signal, onOutput };
    const code = sandbox
      ? await sandbox.run({ ...call, line })
      : await runProgram({ ...call, ...program, env, job, lingers: true });
    return `exit ${code}`;
  }).catch((error) => {
    // An aborted call has no result, so show the rest of its output now.
    live.flush();
    if (error !== late) throw error;
    return late;
  });
  live.stop();
  text.add(masks.stdout.flush() + masks.stderr.flush());
  return {
    ok: ending === 'exit 0',
    summary: ending,
    output: `${String(text).trimEnd()}\n[${ending}]`.replace(/^\n/, ''),
  };
}
