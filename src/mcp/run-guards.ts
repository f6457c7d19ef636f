import { realpathSync } from 'node:fs';
import { relative } from 'node:path';
import type { Context } from '../base/context.ts';
import { Refusal } from '../base/refusal.ts';
import { dependentsOf, readClaims } from '../runs/queue/open-runs.ts';
import { lookAtRun } from '../runs/read-subagent.ts';
import { isActive, type Run } from '../runs/run.ts';
import { workFolder } from '../runs/spawn-subagent.ts';

// What an MCP client may not do with runs, although a person may.

/** The runs of which this server's client has started every attempt, and how many attempts that is. */
const clientsOwn = new Map<string, number>();

export function noteStarted({ id, attempt }: Run): void {
  if (attempt.number === (clientsOwn.get(id) ?? 0) + 1) clientsOwn.set(id, attempt.number);
}

/** A delete cannot be taken back, so it must lose nobody's work but the client's. */
export function refuseIfOthersWork({ id, attempt }: Run): void {
  if (clientsOwn.get(id) === attempt.number) return;
  const cause = `sub-agent ${id} holds work that this connection did not start, so it cannot be deleted over MCP`;
  throw new Refusal('blocked', cause, `A person can: arka subagent delete ${id}`);
}

/** A client that could steer a run which holds grants would in effect hold them itself. */
export function refuseIfGranted(context: Context, run: Run): void {
  // A run's result steers the runs that are queued to get it, so their grants count too.
  const claims = readClaims(context.settings.paths.subagents);
  const reached = new Set([run.id]);
  for (const id of reached) for (const next of dependentsOf(claims, id)) reached.add(next);
  const granted = [...reached]
    .map((id) => lookAtRun(context, id).value)
    .find((each) => each && isActive(each) && (each.attempt.allow?.length || each.send));
  if (!granted) return;
  const holder = granted.id === run.id ? run.id : `${run.id} feeds ${granted.id}, which`;
  const power = granted.send ? 'sends its result to a chat' : `holds grants (${granted.attempt.allow?.join(', ')})`;
  throw new Refusal(
    'blocked',
    `sub-agent ${holder} ${power}, so it cannot be steered over MCP`,
    'A person can, with `arka subagent` or the dashboard.',
  );
}

/** A run reads its folder without asking, so a client may name only one inside the folder that the server is in. */
export function permittedFolder(context: Context, cwd: string): string {
  const folder = realpathSync(workFolder(context, cwd));
  if (!/(^|\/)\./.test(relative(realpathSync(context.cwd()), folder))) return folder;
  const hint = 'A person can choose any folder, with `subagent spawn --cwd`.';
  throw new Refusal('blocked', `cwd must be inside ${context.cwd()}, and not a hidden folder`, hint);
}
