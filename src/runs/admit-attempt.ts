import { type Agent, type AgentNames, asksPermission, takesMessages } from '../agents/agent.ts';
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
import { readRunRecord } from './record/run-store.ts';
import type { Attempt, Run } from './run.ts';

const MOST_QUEUED = 1000;

/** What a spawn and a resume may both ask for. */
export interface AttemptOptions {
  /** An agent's own grants hold only for what a `person` starts. */
  asker?: 'person' | 'program';
  /** From `--agent` and `--model`. */
  chosen?: AgentNames;
  /** Grants never carry over from an earlier attempt: whoever resumes may not be who gave them. */
  allow?: Grant[];
  /** The servers of mcp.json whose tools it gets, besides its agent's. */
  mcp?: string[];
  /** Wait for a slot when none is free. Without it, that is a refusal. */
  queue?: boolean;
  /** Seconds, in place of SUBAGENT_TIMEOUT. */
  timeout?: number;
  /** The US dollars that it may spend from here on, before it waits for more. */
  budget?: number;
  /** Is told of what was asked for and will have no effect. */
  onNote?(note: string): void;
}

export const QUEUED = { phase: 'queued', status: 'pending' } as const;

export function agentFor({ settings }: Context, chat: Chat | undefined, options: AttemptOptions): Promise<Agent> {
  const stored = chat && locateSession(settings.paths.sessions, chat).value;
  const query = { chat, chosen: options.chosen, stored, group: stored?.group };
  return resolveAgent(settings, { ...query, work: 'subagent', asker: options.asker ?? 'program' });
}

/** Undefined for an agent that heeds grants. */
export function idleGrantsNote(agent: Agent): string | undefined {
  if (asksPermission(agent)) return undefined;
  return `The grants have no effect: Arka cannot approve or refuse what the ${agent.label} engine does.`;
}

function grantsFor(agent: Agent, { allow = [], asker, onNote }: AttemptOptions): Grant[] | undefined {
  const grants = [...new Set([...allow, ...((asker === 'person' && agent.allow) || [])])];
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

/** Adds a claim to the open runs: at the end of the queue, or else on a free slot that no queued run is due. */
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
    // An attempt that is on record needs its claim, or nothing would start or mend it.
    if ((readRunRecord(folder, claim.id).value?.attempt.number ?? 0) < claim.attempt) {
      await updateClaims(folder, (claims) => claims.filter((other) => !isSameAttempt(other, claim))).catch(() => {});
    }
    throw error;
  }
}

/** Has `record` store a new attempt as queued, and starts it if its turn has come. */
export async function admitAttempt(
  context: Context,
  { id, number, agent, after }: { id: string; number: number; agent: Agent; after?: string[] },
  options: AttemptOptions,
  record: (attempt: Attempt) => Promise<Run>,
): Promise<Run> {
  const attempt = newAttempt(context, number, agent, options);
  const state = options.queue || after ? 'queued' : undefined;
  const claim: Claim = { id, attempt: number, starter: thisProcess(), state, after };
  const shell = state && (await shellVariables(context.settings, agent));
  // Node takes about as long to start as the claim and the record take to reach the disk.
  const worker = state ? undefined : await launchWorker(context, { kind: 'run', name: id });
  const search_path = state && context.settings.processEnv.PATH;
  const run = await claimAndRecord(context, claim, () => record({ ...attempt, shell, search_path })).catch((error) => {
    worker?.kill('SIGKILL');
    throw error;
  });
  if (claim.state) {
    // The run is admitted, and must be reported so whatever becomes of this.
    await advanceQueue(context).catch(() => {});
    return readSubagent(context, id);
  }
  try {
    return (await startAttempt(context, claim, worker)) ?? run;
  } catch (error) {
    // Its caller is told that it failed, so it must not start later.
    await finishRun(context, run, { outcome: 'error', error: explain(error).message, exitCode: 1 }).catch(() => {});
    throw error;
  }
}
