import type { Env } from './settings/paths.ts';
import { loadSettings, type Settings } from './settings/settings.ts';
import type { OnBadValue } from './settings/variables.ts';

/** What every operation is given. */
export interface Context {
  readonly settings: Settings;
  /** The script that workers and servers are started from. */
  readonly program: string;
  /** The folder that work is started in. */
  cwd(): string;
  /** Epoch seconds. */
  now(): number;
  /** When set, no other process of the machine is listed, and so none can be stopped. */
  visiblePids?(): number[];
}

export function createContext(env: Env, program: string, onBad?: OnBadValue): Context {
  return { settings: loadSettings(env, onBad), program, cwd: () => process.cwd(), now: () => Date.now() / 1000 };
}

/** For processes that run long enough for the settings files, or the choice of folders, to change under them. */
export function reloadContext(context: Context, { needsSubagents = true } = {}): Context {
  const reloaded = { ...context, settings: loadSettings(context.settings.processEnv) };
  return needsSubagents ? withSubagents(reloaded) : reloaded;
}

/** Refuses a bad sub-agent setting now, for a process that would otherwise meet it midway. */
export function withSubagents(context: Context): Context {
  void context.settings.subagents;
  return context;
}
