import { existsSync } from 'node:fs';
import { Refusal } from './refusal.ts';
import { type Env, homeOf, startFolder } from './settings/paths.ts';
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

/** The variables for a worker or a service. They tell it where it was started, and keep it out of this process's job. */
export function lastingEnv(context: Context): Env {
  const { ARKA_JOB, ...env } = context.settings.processEnv;
  try {
    return { ...env, ARKA_START_FOLDER: startFolder(context.settings.processEnv) ?? context.cwd() };
  } catch {
    return { ...env, ARKA_START_FOLDER: homeOf(env) };
  }
}

/** Takes a service out of the folder that it was started in, so that removing or unmounting that breaks nothing. */
export function leaveFolder(context: Context): Context {
  const left = createContext(lastingEnv(context), context.program);
  process.chdir('/');
  return left;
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
