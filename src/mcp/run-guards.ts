import { realpathSync } from 'node:fs';
import { relative } from 'node:path';
import type { Context } from '../base/context.ts';
import { ifPresent } from '../base/files/files.ts';
import { Refusal } from '../base/refusal.ts';
import { dependentsOf, readClaims } from '../runs/queue/open-runs.ts';
import { lookAtRun } from '../runs/read-subagent.ts';
import { isActive, type Run } from '../runs/run.ts';
import { workFolder } from '../runs/spawn-subagent.ts';

// What an MCP client may not do with runs, although a person may.

/** The number of attempts of each run whose attempts were all started by this connection. */
const clientsOwn = new Map<string, number>();

export function noteStarted({ id, attempt }: Run): void {
  if (attempt.number === (clientsOwn.get(id) ?? 0) + 1) clientsOwn.set(id, attempt.number);
}

/** A delete cannot be undone, so a client may delete only its own work. */
export function refuseIfOthersWork({ id, attempt }: Run): void {
  if (clientsOwn.get(id) === attempt.number) return;
  const cause = `sub-agent ${id} holds work that this connection did not start, so it cannot be deleted over MCP`;
  throw new Refusal('blocked', cause, `A person can: arka subagent delete ${id}`);
}

/** Whether a folder is inside the server's working folder, with no dot-folder on the way. */
function isClientsFolder(context: Context, folder: string): boolean {
  const real = ifPresent(() => realpathSync(folder)) ?? folder;
  return !/(^|\/)\./.test(relative(realpathSync(context.cwd()), real));
}

/** Describes a privilege that this run has and a client's own run could not. Grants and `send` end with the attempt. */
function extraPrivilege(context: Context, run: Run): string | undefined {
  if (isActive(run) && run.send) return 'sends its result to a chat';
  if (isActive(run) && run.attempt.allow?.length) return `holds grants (${run.attempt.allow.join(', ')})`;
  const folder = run.isolation?.top ?? run.cwd;
  return folder === undefined || isClientsFolder(context, folder)
    ? undefined
    : `reads ${folder}, which is hidden or outside this server's folder`;
}

/** A client that could steer a run would in effect hold its grants, and read its folder. */
export function refuseIfPrivileged(context: Context, run: Run): void {
  // Runs queued with `after` get this run's result in their prompt, so their privileges count too.
  const claims = readClaims(context.settings.paths.subagents);
  const reached = new Set([run.id]);
  for (const id of reached) {
    const each = id === run.id ? run : lookAtRun(context, id).value;
    const privilege = each && extraPrivilege(context, each);
    if (privilege) {
      const holder = id === run.id ? id : `${run.id} feeds ${id}, which`;
      const hint = 'A person can, with `arka subagent` or the dashboard.';
      throw new Refusal('blocked', `sub-agent ${holder} ${privilege}, so it cannot be steered over MCP`, hint);
    }
    for (const next of dependentsOf(claims, id)) reached.add(next);
  }
}

/** A run reads its folder without asking, so a client may name only one inside the folder that the server is in. */
export function permittedFolder(context: Context, cwd: string): string {
  const folder = realpathSync(workFolder(context, cwd));
  if (isClientsFolder(context, folder)) return folder;
  const hint = 'A person can choose any folder, with `subagent spawn --cwd`.';
  throw new Refusal('blocked', `cwd must be inside ${context.cwd()}, and not a hidden folder`, hint);
}
