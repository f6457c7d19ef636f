import type { ProgramCall } from '../../base/processes/run-program.ts';
import type { Env, Paths } from '../../base/settings/paths.ts';

/** Describes the copy that an isolated run works in. */
export interface Isolation {
  /** The copy's root. Commands may write anywhere below it, except in its `.git`. */
  root: string;
  /** The person's own folder, which stays hidden even if it is inside a system folder. */
  original?: string;
  /** Dependency folders that commands may read. The file tools read those that the copy links to. */
  readOnly: readonly string[];
}

/** Where build tools write inside node_modules, and fail if they cannot. A copy and its sandbox get their own. */
export const BUILD_CACHES = ['.cache', '.tmp', '.vite', '.vite-temp'];

export interface SandboxRequest {
  isolation: Isolation;
  paths: Paths;
  /** The commands' environment, which has no secrets. */
  env: Env;
  job: string;
}

export type SandboxCall = Pick<ProgramCall, 'cwd' | 'signal' | 'onOutput'> & { line: string };

export interface Sandbox {
  /** Runs a `sh` line as `runProgram` runs a program. One at a time. */
  run(call: SandboxCall): Promise<number>;
  close(): Promise<void>;
}

/** Points the usual caches at the temporary folder, as the home folder cannot be written. */
export function sandboxEnvironment(env: Env, temporary: string): Env {
  const cache = `${temporary}/.cache`;
  return { ...env, TMPDIR: temporary, XDG_CACHE_HOME: cache, npm_config_cache: `${cache}/npm`, GOCACHE: `${cache}/go` };
}
