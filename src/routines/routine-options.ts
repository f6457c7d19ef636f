import { type AgentNames, idleGrantsNote } from '../agents/agent.ts';
import type { Context } from '../base/context.ts';
import { Refusal } from '../base/refusal.ts';
import { zoneNamed } from '../base/settings/time-zone.ts';
import { chatLabel } from '../chats/chat.ts';
import { isBridgeAway } from '../chats/outbox/bridges.ts';
import { type Grant, refuseSecretGrants } from '../gates/approval.ts';
import { agentFor } from '../runs/admit-attempt.ts';
import { workFolder } from '../runs/spawn-subagent.ts';
import { destinationOf } from './reports/destination.ts';
import type { Routine } from './routine.ts';
import { agentTask } from './routine-action.ts';

export function checkedZone(name: string): string {
  const zone = zoneNamed(name);
  if (!zone) throw new Refusal('invalid', `"${name}" is not a time zone`, 'Name one like Asia/Tokyo or UTC.');
  return zone;
}

/** A routine's own folder, if it has one. Refuses a folder that has gone, since no other would do. */
export function routineFolder(context: Context, { cwd }: Routine): string | undefined {
  return cwd ? workFolder({ ...context, cwd: () => context.settings.paths.home }, cwd) : undefined;
}

export function agentNamesOf({ agent, model }: Pick<Routine, 'agent' | 'model'>): AgentNames {
  return { agent: agent ?? undefined, model: model ?? undefined };
}

/** A warning if the routine has grants that its engine would ignore. */
export async function grantsNote(context: Context, routine: Routine): Promise<string | undefined> {
  const options = { asker: 'person', chosen: agentNamesOf(routine) } as const;
  // With no engine yet, there is nothing to say.
  const agent = routine.allow && (await agentFor(context, undefined, options).catch(() => undefined));
  return agent ? idleGrantsNote(agent) : undefined;
}

/** A typo in the channel's name would otherwise show only when the first result fails to arrive. */
export function bridgeNote(context: Context, { to }: Routine): string | undefined {
  const channel = to && destinationOf(context, to).channel;
  if (!channel || channel === 'cli' || !isBridgeAway(context, channel)) return undefined;
  return `No bridge is fetching for ${channel}, so its results will wait in the outbox until one does.`;
}

export interface RoutineOptions extends AgentNames {
  /** The folder to work in, relative to the caller's. */
  cwd?: string;
  allow?: Grant[];
  isolate?: boolean;
  tz?: string;
  /** The chat to send each result to, as `channel:id`. */
  to?: string;
}

function refuseForCommand({ agent, model, allow, isolate }: RoutineOptions): void {
  if (agent ?? model) throw new Refusal('usage', 'a command has no agent or model', 'Leave it out.');
  if (allow?.length) {
    throw new Refusal('usage', 'a command asks for no approval, so there is nothing to allow', 'Leave the grant out.');
  }
  if (isolate) throw new Refusal('usage', 'a command cannot be isolated', 'Make it a task.');
}

/** Refuses a routine that would be isolated, by its own option or its agent's, where no copy can or may be made. */
async function requireCopyable(context: Context, options: RoutineOptions, within: string | undefined): Promise<void> {
  const { cwd, agent, model, isolate } = options;
  const chosen = await agentFor(context, undefined, { chosen: { agent, model } }).catch(() => undefined);
  if (!isolate && !chosen?.isolate) return;
  const folder = workFolder(context, cwd ?? chosen?.cwd ?? context.settings.paths.home);
  await (await import('../runs/isolation/repository.ts')).repositoryTop(context.settings, folder, within);
}

/** Returns every field, even if undefined, so that a routine inherits none from the one that it replaces. */
export async function checkedOptions(
  context: Context,
  action: string,
  options: RoutineOptions & { byProgram?: boolean },
): Promise<Pick<Routine, keyof RoutineOptions>> {
  const { cwd, allow: grants = [], tz, to, agent, model, isolate, byProgram } = options;
  if (agentTask(action) === undefined) refuseForCommand(options);
  refuseSecretGrants(grants, context.settings.secrets);
  // Refuse a wrong name now, and not when the routine runs unattended.
  if (agent ?? model) await agentFor(context, undefined, { chosen: { agent, model } });
  if (isolate || byProgram) await requireCopyable(context, options, byProgram ? context.cwd() : undefined);
  return {
    isolate: isolate || undefined,
    cwd: cwd === undefined ? undefined : workFolder(context, cwd),
    allow: grants.length > 0 ? grants : undefined,
    agent,
    model,
    tz: tz === undefined ? undefined : checkedZone(tz),
    to: to === undefined ? undefined : chatLabel(destinationOf(context, to)),
  };
}
