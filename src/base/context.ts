import { existsSync } from 'node:fs';
import { orUndefined, Refusal } from './refusal.ts';
import { type Env, homeOf, startFolder } from './settings/paths.ts';
import { loadSettings, type Settings } from './settings/settings.ts';
import type { OnBadValue } from './settings/variables.ts';

/** What every operation is given. */
export interface Context {
  readonly settings: Settings;
  /** The `arka` script, which is run again to start workers and servers. */
  readonly program: string;
  /** The folder that work is started in. */
  cwd(): string;
  /** Epoch seconds. */
  now(): number;
  /** Restricts which processes can be listed or stopped. The demo uses it to hide the user's real ones. */
  visiblePids?(): number[];
}

function currentFolder(env: Env): string {
  const started = startFolder(env);
  if (started) return existsSync(started) ? started : homeOf(env);
  try {
    return process.cwd();
  } catch {
    throw new Refusal('invalid', 'the current folder has been removed', 'Change to another one, and try again.');
  }
}

export function createContext(env: Env, program: string, onBad?: OnBadValue): Context {
  return { settings: loadSettings(env, onBad), program, cwd: () => currentFolder(env), now: () => Date.now() / 1000 };
}

/**
 * The environment for a worker or a service. Those run in `/`, so ARKA_START_FOLDER records the real working folder.
 * ARKA_JOB is dropped so that ending this process's job does not end them too.
 */
export function detachedEnv(context: Context): Env {
  const { ARKA_JOB, ...env } = context.settings.processEnv;
  const folder = startFolder(context.settings.processEnv) ?? orUndefined(() => context.cwd()) ?? homeOf(env);
  return { ...env, ARKA_START_FOLDER: folder };
}

/** Changes directory to `/`, so that a service survives the removal or unmounting of the folder it started in. */
export function leaveFolder(context: Context): Context {
  const left = createContext(detachedEnv(context), context.program);
  process.chdir('/');
  return left;
}

/** For processes that run long enough for the settings files, or the choice of folders, to change under them. */
export function reloadContext(context: Context): Context {
  return { ...context, settings: loadSettings(context.settings.processEnv) };
}

/** Validates the sub-agent settings now. They are otherwise read lazily, and a bad one would throw midway. */
export function withSubagents(context: Context): Context {
  void context.settings.subagents;
  return context;
}
