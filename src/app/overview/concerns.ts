import { basename } from 'node:path';
import { dollars } from '../../agents/usage/money.ts';
import type { Damage } from '../../base/files/damage.ts';
import { plural } from '../../base/text.ts';
import type { RoutineView } from '../../routines/routine.ts';
import { oneOffTime } from '../../routines/schedule/stored-once.ts';
import { changesLabel, isAtBudget, pendingApproval, type Run, secondsLeft, unreviewedChanges } from '../../runs/run.ts';
import { type ChatConcern, chatConcerns } from './chat-concerns.ts';
import type { Overview } from './overview.ts';

type RunConcernKind = 'approval' | 'budget' | 'deadline' | 'held' | 'failed' | 'unposted' | 'review';

type Subject =
  | { kind: RunConcernKind; run: Run }
  | { kind: 'missed' | 'routine'; view: RoutineView }
  | ChatConcern
  | { kind: 'damaged'; damage: Damage }
  | { kind: 'stranded'; folder: string }
  | { kind: 'webhook' | 'scheduler' | 'fault' };

/** An entry in Needs you. Its id changes on each new occurrence, so dismissing one does not hide the next. */
export type Concern = Subject & {
  id: string;
  text: string;
  ts?: number;
  /** No dashboard action can fix it. */
  byHand?: boolean;
};

const URGENCY: Concern['kind'][] = [
  'approval',
  'budget',
  'deadline',
  'held',
  'fault',
  'webhook',
  'scheduler',
  'bridge',
  'paused',
  'unposted',
  'unsent',
  'unanswered',
  'review',
  'failed',
  'refused',
  'missed',
  'routine',
  'damaged',
  'stranded',
];

const NEAR_DEADLINE_SECONDS = 60;
/** A worker posts its own result within moments. Only after this long is that a concern. */
const POSTING_SECONDS = 5;
const FAILURE_WORDS = { error: 'Failed', timed_out: 'Timed out', lost: 'Lost', cancelled: 'Cancelled' } as const;

function runConcern(run: Run, now: number, since: number): Concern | undefined {
  if (run.status === 'done' && run.posted !== false) return undefined;
  const about = (kind: RunConcernKind, text: string, ts: number, occurrence = ''): Concern => ({
    kind,
    run,
    text,
    ts,
    id: `${kind}:${run.id}:${run.attempt.number}:${occurrence}`,
  });
  const approval = pendingApproval(run);
  if (approval) {
    // Shell requests all have much the same summary, so show the command itself.
    const what = approval.grant === 'shell' ? `run ${approval.detail}` : approval.summary;
    return about('approval', `To approve: ${run.task} · ${what}`, approval.asked, approval.id);
  }
  if (run.wait && isAtBudget(run)) {
    const text = `At its budget of ${dollars(run.budget ?? 0)}: ${run.task}`;
    return about('budget', text, run.wait.since, String(run.budget));
  }
  if (run.held) return about('held', `Held: ${run.task}`, run.updated ?? run.created, run.held);
  const allowed = run.attempt.timeout ?? (run.deadline ?? 0) - (run.started ?? 0);
  if ((secondsLeft(run, now) ?? Number.POSITIVE_INFINITY) < Math.min(NEAR_DEADLINE_SECONDS, allowed / 4)) {
    return about('deadline', `Nearly out of time: ${run.task}`, run.started ?? now, String(run.deadline));
  }
  const ended = run.finished ?? run.updated ?? run.created;
  if (run.posted === false && now - ended > POSTING_SECONDS) return about('unposted', `Not posted: ${run.task}`, ended);
  if (run.status !== 'failed' || run.outcome === 'cancelled' || ended < since) return undefined;
  // The entry for its review says that it failed.
  if (unreviewedChanges(run)) return undefined;
  return about('failed', `${FAILURE_WORDS[run.outcome ?? 'error']}: ${run.task}`, ended);
}

/** Separate from `runConcern`, since a run whose result is not posted may have changes to review too. */
function reviewConcern(run: Run): Concern | undefined {
  const changes = unreviewedChanges(run);
  if (!changes) return undefined;
  const lead = run.status === 'done' ? 'To review' : `${FAILURE_WORDS[run.outcome ?? 'error']}, to review`;
  const text = `${lead}: ${run.task} (${changesLabel(changes)})`;
  return { kind: 'review', run, text, ts: run.finished, id: `review:${run.id}:${run.attempt.number}` };
}

function routineConcern(view: RoutineView): Concern | undefined {
  const { routine, missed, last, problem } = view;
  // A one-off turns itself off as it starts, and may fail after that.
  if (!routine.enabled && !oneOffTime(routine.schedule)) return undefined;
  if (problem && routine.enabled) {
    const text = `Routine ${routine.id} cannot run`;
    return { kind: 'routine', view, id: `routine:${routine.id}:${problem}`, text, byHand: true };
  }
  // A routine's sub-agent is a concern of its own when it fails.
  if (last && !last.runId && (last.outcome === 'failed' || last.outcome === 'blocked')) {
    const text = `Routine ${routine.id} ${last.outcome === 'failed' ? 'failed' : 'was blocked'}`;
    return { kind: 'routine', view, id: `routine:${routine.id}:${last.ts}`, text, ts: last.ts };
  }
  if (!missed || !routine.enabled) return undefined;
  const text = `Routine ${routine.id} missed ${plural(missed.count, 'run')}`;
  return { kind: 'missed', view, id: `missed:${routine.id}:${missed.ts}`, text, ts: missed.ts };
}

function damageConcern(damage: Damage, { routines }: Overview): Concern {
  const { path, reason, modified } = damage;
  const text = `Damaged: ${basename(path)}`;
  // One bad entry is no reason to set the working routines aside.
  const byHand = basename(path) === 'routines.json' && routines.length > 0;
  return { kind: 'damaged', damage, id: `damaged:${path}:${reason}:${modified}`, text, ts: modified, byHand };
}

/** Derived from stored state, so it covers what happened while no dashboard was open. Failures count from `since`. */
export function concernsOf(overview: Overview, now: number, since: number): Concern[] {
  const { webhook, scheduler, strandedCache: folder, fault } = overview;
  const found: (Concern | false | undefined)[] = [
    ...overview.runs.map((run) => runConcern(run, now, since)),
    ...overview.runs.filter(unreviewedChanges).map(reviewConcern),
    ...chatConcerns(overview, now, since),
    ...overview.routines.map(routineConcern),
    ...overview.damaged.map((damage) => damageConcern(damage, overview)),
    webhook.state === 'dead' && { kind: 'webhook', id: `webhook:${webhook.pid}`, text: 'The webhook died' },
    scheduler.state === 'dead' && { kind: 'scheduler', id: `scheduler:${scheduler.pid}`, text: 'The scheduler died' },
    folder !== undefined && {
      kind: 'stranded',
      folder,
      id: `stranded:${folder}`,
      text: 'Data in an unused cache folder',
    },
    fault !== undefined && { kind: 'fault', id: `fault:${fault}`, text: fault },
  ];
  return found
    .filter((concern) => !!concern)
    .sort((a, b) => URGENCY.indexOf(a.kind) - URGENCY.indexOf(b.kind) || (b.ts ?? 0) - (a.ts ?? 0));
}

/** Anything that is blocked waiting for the person, and a failure to read the files, stays until it is resolved. */
export function isDismissible({ kind }: Concern): boolean {
  return !['approval', 'budget', 'held', 'unsent', 'fault'].includes(kind);
}
