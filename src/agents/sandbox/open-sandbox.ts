import { withDeadline } from '../../base/deadline.ts';
import { runProgram } from '../../base/processes/run-program.ts';
import { errorCode, explain, Refusal } from '../../base/refusal.ts';
import type { Env } from '../../base/settings/paths.ts';
import { oneLine, randomId } from '../../base/text.ts';
import { Bubblewrap, CONFINEMENT } from './bubblewrap.ts';
import type { Sandbox, SandboxRequest } from './sandbox.ts';
import { openSeatbelt, SANDBOX_EXEC, seatbeltProbe } from './seatbelt.ts';
import { systemCallFilter } from './system-call-filter.ts';

const PROBE_SECONDS = 10;

export interface SandboxState {
  /** `bubblewrap` or `Seatbelt`. */
  name: string;
  /** Why it does not work here. */
  obstacle?: { cause: string; wayOut: string };
}

/** Runs a program, and returns why it failed, if it did. */
async function complaintOf(env: Env, file: string, args: string[]): Promise<string | undefined> {
  let said = '';
  const onOutput = (text: string): void => {
    said += text;
  };
  try {
    const code = await withDeadline({ seconds: PROBE_SECONDS, late: 'it did not start in time' }, ({ signal }) =>
      runProgram({ file, args, cwd: '/', env, job: randomId(), signal, onOutput, plainStreams: true }),
    );
    return code === 0 ? undefined : oneLine(said) || `exit ${code}`;
  } catch (error) {
    return errorCode(error) === 'ENOENT' ? 'it is not installed' : explain(error).message;
  }
}

/** Tries the system's sandbox on a command that does nothing. */
export async function probeSandbox(env: Env): Promise<SandboxState> {
  if (process.platform === 'darwin') {
    const cause = await complaintOf(env, SANDBOX_EXEC, seatbeltProbe());
    return {
      name: 'Seatbelt',
      obstacle: cause ? { cause, wayOut: 'Start Arka outside any other sandbox.' } : undefined,
    };
  }
  const name = 'bubblewrap';
  if (process.platform !== 'linux' || !systemCallFilter()) {
    return {
      name,
      obstacle: { cause: 'this system is not supported', wayOut: 'Use macOS, or Linux on x64 or arm64.' },
    };
  }
  const args = ['--ro-bind', '/', '/', ...CONFINEMENT, '/bin/sh', '-c', 'setsid true'];
  const cause = await complaintOf(env, 'bwrap', args);
  if (!cause) return { name };
  const wayOut = cause.endsWith('not installed')
    ? 'Install the package bubblewrap, as with `sudo apt install bubblewrap`.'
    : 'Allow it user namespaces: on Ubuntu with an AppArmor profile for bwrap, in a container with its security options.';
  return { name, obstacle: { cause, wayOut } };
}

/** Refuses where no sandbox works. */
export async function openSandbox(request: SandboxRequest): Promise<Sandbox> {
  const { name, obstacle } = await probeSandbox(request.env);
  if (obstacle) throw new Refusal('disabled', `${name} does not work here: ${obstacle.cause}`, obstacle.wayOut);
  return process.platform === 'darwin' ? openSeatbelt(request) : new Bubblewrap(request);
}
