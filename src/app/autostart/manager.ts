import { spawnSync } from 'node:child_process';
import type { ServiceName } from '../../base/processes/service-file.ts';
import { errorCode, Refusal } from '../../base/refusal.ts';
import type { Env } from '../../base/settings/paths.ts';
import { oneLine } from '../../base/text.ts';

/** Marks the files that we write, to tell them from hand-written ones. */
export const SIGNATURE = 'Written by `arka service install`.';

const PATIENCE_MS = 120_000;

/** What the system is to start. */
export interface Unit {
  name: ServiceName;
  command: string[];
  env: Env;
  /** Where its output goes, on a system with no journal. */
  logPath: string;
}

/** A per-user service manager: systemd or launchd. */
export interface Manager {
  name: string;
  pathOf(name: ServiceName): string;
  textOf(unit: Unit): string;
  /** Refuses when the manager cannot be reached, as in a container. */
  check(): void;
  isEnabled(name: ServiceName): boolean;
  /** Starts it now, and at every login. */
  enable(name: ServiceName): void;
  /** Stops it now, and for good. */
  disable(name: ServiceName): Promise<void>;
  /** Tells the manager that a file was written or removed. */
  reload(): void;
  /** Asks that services start at boot and outlast a logout. Returns advice if they will not. */
  keepWithoutLogin(): string | undefined;
  logCommand(unit: Pick<Unit, 'name' | 'logPath'>): string;
}

/** Runs a command. Returns why it failed, or undefined on success. */
export function failureOf(env: Env, [file = '', ...args]: string[]): string | undefined {
  const { status, stderr, error } = spawnSync(file, args, { env, encoding: 'utf8', timeout: PATIENCE_MS });
  if (error) return errorCode(error) === 'ENOENT' ? `${file} is not on PATH` : error.message;
  return status === 0 ? undefined : `\`${[file, ...args].join(' ')}\` failed: ${oneLine(stderr) || `exit ${status}`}`;
}

export function mustRun(env: Env, command: string[], hint?: string): void {
  const failure = failureOf(env, command);
  if (failure) throw new Refusal('invalid', failure, hint);
}

export const WITHOUT_MANAGER =
  'Run this in your own login session, or have your supervisor run `arka routines serve` and `arka webhook serve`.';
