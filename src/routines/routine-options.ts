import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Context } from '../base/context.ts';
import { Refusal } from '../base/refusal.ts';
import { expandPath } from '../base/settings/paths.ts';
import { zoneNamed } from '../base/settings/time-zone.ts';
import { parseGrants } from '../gates/approval.ts';
import type { Routine } from './routine.ts';
import { agentTask } from './routine-action.ts';

export function checkedZone(name: string): string {
  const zone = zoneNamed(name);
  if (!zone) throw new Refusal('invalid', `"${name}" is not a time zone`, 'Name one like Asia/Tokyo or UTC.');
  return zone;
}

function checkedFolder(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return path;
  throw new Refusal('invalid', `${path} is not a folder`, 'Create it, or give the routine another.');
}

/** Where a routine works. Refuses a folder that has gone, since no other would do. */
export function routineFolder({ settings }: Context, { cwd }: Pick<Routine, 'cwd'>): string | undefined {
  return cwd
    ? checkedFolder(cwd.startsWith('~') ? expandPath(cwd, settings.env) : resolve(settings.paths.home, cwd))
    : undefined;
}

/** Every field is there, if only as undefined, so that a routine inherits none from one that it replaces. */
export function checkedOptions(
  context: Context,
  action: string,
  { cwd, allow, tz }: { cwd?: string; allow?: string; tz?: string },
): Pick<Routine, 'cwd' | 'allow' | 'tz'> {
  const grants = parseGrants(allow ?? []);
  if (grants.length > 0 && agentTask(action) === undefined) {
    throw new Refusal('usage', 'a command asks for no approval, so there is nothing to allow', 'Leave the grant out.');
  }
  return {
    cwd: routineFolder(context, { cwd: cwd && (cwd.startsWith('~') ? cwd : resolve(context.cwd(), cwd)) }),
    allow: grants.length > 0 ? grants : undefined,
    tz: tz === undefined ? undefined : checkedZone(tz),
  };
}
