import { dollars } from '../../agents/usage/money.ts';
import type { Damage } from '../../base/files/damage.ts';
import { plural } from '../../base/text.ts';
import type { RoutineView } from '../../routines/routine.ts';
import { oneOffTime } from '../../routines/schedule/stored-once.ts';
import { changesLabel, isAtBudget, pendingApproval, type Run, secondsLeft, unreviewedChanges } from '../../runs/run.ts';
import { type ChatConcern, chatConcerns } from './chat-concerns.ts';
import type { Overview } from './overview.ts';

type Subject =
  | { kind: 'approval' | 'budget' | 'deadline' | 'held' | 'failed' | 'unposted' | 'review'; run: Run }
  | { kind: 'missed' | 'routine'; view: RoutineView }
  | ChatConcern
  | { kind: 'damaged'; damage: Damage }
  | { kind: 'stranded'; folder: string }
  | { kind: 'webhook' | 'scheduler' | 'fault' };

/** Something that needs the person. Its id changes when it happens anew, so a dismissal covers it only once. */
export type Concern = Subject & {
  id: string;
  text: string;
  ts?: number;
  /** No key can mend this one. */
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
  'paused',
  'unposted',
  'unsent',
  'review',
  'failed',
  'unanswered',
  'refused',
  'missed',
  'routine',
  'damaged',
  'stranded',
];

const NEAR_DEADLINE_SECONDS = 60;
/** A worker posts its own result within moments. Only after this long is that a concern. */
const POSTING_SECONDS = 5;
const FAILURE_WORDS = { error: 'Failed', timed_out: 'Timed out', lost: 'Lost' } as const;

function runConcern(run: Run, now: number, since: number): Concern | undefined {
  if (run.status === 'done' && run.posted !== false) return undefined;
  const about = (
    kind: 'approval' | 'budget' | 'deadline' | 'held' | 'failed' | 'unposted',
    text: string,
    ts: number,
    mark = '',
  ): Concern => ({
    kind,
    run,
    text,
    ts,
    id: `${kind}:${run.id}:${run.attempt.number}:${mark}`,
  });
  const approval = pendingApproval(run);
  if (approval) {
    // Every command has much the same summary, so several runs that ask could not be told apart by it.
    const what = approval.grant === 'shell' ? `run ${approval.detail}` : approval.summary;
    return about('approval', `Wants to ${what}`, approval.asked, approval.id);
  }
  if (run.wait && isAtBudget(run)) {
    return about(
      'budget',
      `At its budget of ${dollars(run.budget ?? 0)}: ${run.task}`,
      run.wait.since,
      String(run.budget),
    );
  }
  if (run.held) return about('held', `Held: ${run.task}`, run.updated ?? run.created, run.held);
  const allowed = run.attempt.timeout ?? (run.deadline ?? 0) - (run.started ?? 0);
  if ((secondsLeft(run, now) ?? Number.POSITIVE_INFINITY) < Math.min(NEAR_DEADLINE_SECONDS, allowed / 4)) {
    return about('deadline', `Nearly out of time: ${run.task}`, run.started ?? now, String(run.deadline));
  }
  const ended = run.finished ?? run.updated ?? run.created;
  if (run.posted === false && now - ended > POSTING_SECONDS) return about('unposted', `Not posted: ${run.task}`, ended);
  if (run.status !== 'failed' || run.outcome === 'cancelled' || ended < since) return undefined;
  return about('failed', `${FAILURE_WORDS[run.outcome ?? 'error']}: ${run.task}`, ended);
}

/** Beside any other concern of the run's, as one that failed may have left changes too. */
function reviewConcern(run: Run): Concern | undefined {
  const changes = unreviewedChanges(run);
  if (!changes) return undefined;
  const text = `To review: ${run.task} (${changesLabel(changes)})`;
  return { kind: 'review', run, text, ts: run.finished, id: `review:${run.id}:${run.attempt.number}` };
}

function routineConcern(view: RoutineView): Concern | undefined {
  const { routine, missed, last, problem } = view;
  // A one-off turns itself off as it starts, and may fail after that.
  if (!routine.enabled && !oneOffTime(routine.schedule)) return undefined;
  if (problem && routine.enabled)
    return {
      kind: 'routine',
      view,
      id: `routine:${routine.id}:${problem}`,
      text: `Routine ${routine.id} cannot run`,
      byHand: true,
    };
  // A routine's sub-agent is a concern of its own when it fails.
  if (last && !last.runId && (last.outcome === 'failed' || last.outcome === 'blocked')) {
    const text = `Routine ${routine.id} ${last.outcome === 'failed' ? 'failed' : 'was blocked'}`;
    return { kind: 'routine', view, id: `routine:${routine.id}:${last.ts}`, text, ts: last.ts };
  }
  if (!missed || !routine.enabled) return undefined;
  const text = `Routine ${routine.id} missed ${plural(missed.count, 'run')}`;
  return { kind: 'missed', view, id: `missed:${routine.id}:${missed.ts}`, text, ts: missed.ts };
}

/** Read off the files, so it covers what happened while no dashboard was open. Failures count from `since`. */
export function concernsOf(overview: Overview, now: number, since: number): Concern[] {
  const { webhook, scheduler, strandedCache: folder, fault } = overview;
  const found: (Concern | false | undefined)[] = [
    ...overview.runs.map((run) => runConcern(run, now, since)),
    ...overview.runs.filter(unreviewedChanges).map(reviewConcern),
    ...chatConcerns(overview, now, since),
    ...overview.routines.map(routineConcern),
    ...overview.damaged.map((damage): Concern => {
      // One bad entry is no reason to set the working routines aside.
      const byHand = damage.path.endsWith('/routines.json') && overview.routines.length > 0;
      const text = `Damaged: ${damage.path.slice(damage.path.lastIndexOf('/') + 1)}`;
      return {
        kind: 'damaged',
        damage,
        id: `damaged:${damage.path}:${damage.reason}:${damage.modified}`,
        text,
        ts: damage.modified,
        byHand,
      };
    }),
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

/** A run or a message that waits, or a dashboard that cannot read, must not be forgotten. */
export function isDismissible({ kind }: Concern): boolean {
  return kind !== 'approval' && kind !== 'budget' && kind !== 'held' && kind !== 'unsent' && kind !== 'fault';
}
