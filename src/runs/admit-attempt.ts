import { type Agent, type AgentNames, idleGrantsNote, takesMessages } from '../agents/agent.ts';
import { resolveAgent } from '../agents/resolve-agent.ts';
import type { Context } from '../base/context.ts';
import { launchWorker } from '../base/processes/background-job.ts';
import { thisProcess } from '../base/processes/process-identity.ts';
import { explain, Refusal } from '../base/refusal.ts';
import { plural } from '../base/text.ts';
import type { Chat } from '../chats/chat.ts';
import { locateSession } from '../chats/session-store.ts';
import { type Grant, refuseSecretGrants } from '../gates/approval.ts';
import { admitTime } from './admit-task.ts';
import { finishRun } from './ending/finish-run.ts';
import { advanceQueue } from './queue/advance-queue.ts';
import { type Claim, isSameAttempt, updateClaims } from './queue/open-runs.ts';
import { shellVariables } from './queue/shell-variables.ts';
import { shareSlots, standingOf } from './queue/slots.ts';
import { startAttempt } from './queue/start-attempt.ts';
import { readSubagent } from './read-subagent.ts';
import { storedRun } from './record/run-store.ts';
import type { Attempt, Run } from './run.ts';

const MOST_QUEUED = 1000;

/** The options that spawn and resume share. */
export interface AttemptOptions {
  /** The grants in an agent's file apply only when a `person` asks. */
  asker?: 'person' | 'program';
  /** From `--agent` and `--model`. */
  chosen?: AgentNames;
  /** Grants never carry over from an earlier attempt, as someone else may be resuming it. */
  allow?: Grant[];
  /** The servers of mcp.json whose tools it gets, besides its agent's. */
  mcp?: string[];
  /** Wait for a slot when none is free. Without it, that is a refusal. */
  queue?: boolean;
  /** Seconds, in place of SUBAGENT_TIMEOUT. */
  timeout?: number;
  /** The US dollars that it may spend from here on, before it waits for more. */
  budget?: number;
  /** Receives a warning about each option that will have no effect. */
  onNote?(note: string): void;
}

export const QUEUED = { phase: 'queued', status: 'pending' } as const;

export function agentFor({ settings }: Context, chat: Chat | undefined, options: AttemptOptions): Promise<Agent> {
  const stored = chat && locateSession(settings.paths.sessions, chat).value;
  const query = { chat, chosen: options.chosen, stored, group: stored?.group };
  return resolveAgent(settings, { ...query, work: 'subagent', asker: options.asker ?? 'program' });
}

function grantsFor(agent: Agent, { allow = [], asker, onNote }: AttemptOptions): Grant[] | undefined {
  const agentsOwn = asker === 'person' ? (agent.allow ?? []) : [];
  const grants = [...new Set([...allow, ...agentsOwn])];
  if (grants.length === 0) return undefined;
  const note = idleGrantsNote(agent);
  if (note) onNote?.(note);
  return note ? undefined : grants;
}

function newAttempt(context: Context, number: number, agent: Agent, options: AttemptOptions): Attempt {
  const { paths, secrets, sessions, subagents } = context.settings;
  refuseSecretGrants(options.allow ?? [], secrets);
  return {
    number,
    admitted: context.now(),
    engine: agent.label,
    takes_messages: takesMessages(agent),
    allow: grantsFor(agent, options),
    mcp: options.mcp?.length ? options.mcp : undefined,
    timeout: options.timeout === undefined ? (agent.timeout ?? subagents.timeout) : admitTime(options.timeout),
    config_dir: paths.config,
    sessions_dir: sessions.enabled ? paths.sessions : undefined,
  };
}

/**
 * Adds a claim to the open runs. A queued one goes to the end, and any other needs a slot that the queue leaves free.
 */
function addClaim(context: Context, claim: Claim): Promise<void> {
  const { paths, subagents } = context.settings;
  return updateClaims(paths.subagents, (claims) => {
    if (claims.some((other) => other.id === claim.id && standingOf(context, other).is !== 'over')) {
      throw new Refusal('conflict', `sub-agent ${claim.id} is already running`);
    }
    const others = claims.filter((other) => !isSameAttempt(other, claim));
    if (!claim.state && shareSlots(context, others).free <= 0) {
      const hint = 'Add --queue to wait for a slot, stop one with `subagent cancel ID`, or raise SUBAGENT_MAX.';
      throw new Refusal('busy', `max concurrent sub-agents (${subagents.max}) reached`, hint);
    }
    if (claim.state && others.filter(({ state }) => state === 'queued').length >= MOST_QUEUED) {
      throw new Refusal('busy', `${plural(MOST_QUEUED, 'sub-agent')} are queued`, 'Wait, or cancel some of them.');
    }
    return [...others, claim];
  });
}

async function claimAndRecord(context: Context, claim: Claim, record: () => Promise<Run>): Promise<Run> {
  const folder = context.settings.paths.subagents;
  await addClaim(context, claim);
  try {
    return await record();
  } catch (error) {
    // Drop the claim only if the record was not written: a recorded attempt without a claim would never start.
    if ((storedRun(context, claim.id)?.attempt.number ?? 0) < claim.attempt) {
      await updateClaims(folder, (claims) => claims.filter((other) => !isSameAttempt(other, claim))).catch(() => {});
    }
    throw error;
  }
}

async function enqueue(context: Context, claim: Claim, record: () => Promise<Run>): Promise<Run> {
  await claimAndRecord(context, { ...claim, state: 'queued' }, record);
  // The run is stored, so a failure to start it now must not be reported as a refusal.
  await advanceQueue(context).catch(() => {});
  return readSubagent(context, claim.id);
}

async function startNow(context: Context, claim: Claim, record: () => Promise<Run>): Promise<Run> {
  // Launched first, so that Node starts up while the claim and the record are being written.
  const worker = await launchWorker(context, { kind: 'run', name: claim.id });
  const run = await claimAndRecord(context, claim, record).catch((error) => {
    worker.kill('SIGKILL');
    throw error;
  });
  try {
    return (await startAttempt(context, claim, worker)) ?? run;
  } catch (error) {
    // The caller is told that it failed, so the queue must not start it later.
    await finishRun(context, run, { outcome: 'error', error: explain(error).message, exitCode: 1 }).catch(() => {});
    throw error;
  }
}

/** Starts or queues a new attempt. `record` stores it, in the queued phase. */
export async function admitAttempt(
  context: Context,
  { id, number, agent, after }: { id: string; number: number; agent: Agent; after?: string[] },
  options: AttemptOptions,
  record: (attempt: Attempt) => Promise<Run>,
): Promise<Run> {
  const attempt = newAttempt(context, number, agent, options);
  const claim: Claim = { id, attempt: number, starter: thisProcess(), after };
  if (!options.queue && !after) return startNow(context, claim, () => record(attempt));
  // Another process may start it, and must then use this one's environment.
  const shell = await shellVariables(context.settings, agent);
  return enqueue(context, claim, () => record({ ...attempt, shell, search_path: context.settings.processEnv.PATH }));
}
