import type { Context } from '../base/context.ts';
import { Refusal } from '../base/refusal.ts';
import type { Decision } from '../gates/approval.ts';
import { admitTask, admitTime } from './admit-task.ts';
import { readSettledSubagent } from './ending/settle-run.ts';
import { advanceQueue } from './queue/advance-queue.ts';
import { checkDependencies } from './queue/dependencies.ts';
import { readSubagent, unknownRun } from './read-subagent.ts';
import { updateRun } from './record/run-store.ts';
import { type Approval, pendingApproval, type Run, secondsLeft, shownState, withAttempt } from './run.ts';

const MOST_UNREAD = 50;

type LiveRun = Exclude<Run, { phase: 'ended' | 'python' }>;

function requireLive(run: Run): LiveRun {
  if (run.phase === 'ended') {
    const hint = `See its result, or carry on, with \`subagent resume ${run.id}\`.`;
    throw new Refusal('conflict', `sub-agent ${run.id} is not running (${shownState(run)})`, hint);
  }
  if (run.phase === 'python') {
    const hint = 'Its record names no process. Stop the Python command that started it.';
    throw new Refusal('conflict', `sub-agent ${run.id} belongs to Python Arka`, hint);
  }
  return run;
}

/** Changes the record of a live run, where its worker will see it. */
export async function steerRun(context: Context, id: string, change: (run: LiveRun) => Run): Promise<Run> {
  const seen = requireLive(await readSettledSubagent(context, id));
  const run = await updateRun(context, seen.id, (stored) => change(requireLive(stored)));
  if (!run) throw unknownRun(id);
  return run;
}

export async function extendSubagent(context: Context, id: string, given?: number): Promise<Run> {
  const usual = context.settings.subagents.timeout;
  const seconds = given === undefined ? usual : admitTime(given);
  return steerRun(context, id, (run) => {
    if ((secondsLeft(run, context.now()) ?? 1) <= 0) {
      const hint = `Once it has stopped, use \`subagent resume ${run.id} --continue\`.`;
      throw new Refusal('conflict', `sub-agent ${run.id} has already run out of time`, hint);
    }
    const timeout = admitTime((run.attempt.timeout ?? usual) + seconds);
    const isTimed = run.phase === 'running' || run.phase === 'waiting';
    return withAttempt(isTimed ? { ...run, deadline: run.deadline + seconds } : run, { timeout });
  });
}

/** Leaves a message for the run to read before its next step. If the attempt ends first, the message is dropped. */
export async function sendToSubagent(context: Context, id: string, message: string): Promise<Run> {
  const text = admitTask(context, message);
  return steerRun(context, id, (run) => {
    if (!run.attempt.takes_messages) {
      const hint = `Only a model can be messaged. Once this has ended, use \`subagent resume ${run.id} "message"\`.`;
      const reads = run.phase === 'queued' ? 'reads nothing but' : 'has already read';
      throw new Refusal('conflict', `sub-agent ${run.id} runs a program that ${reads} its prompt`, hint);
    }
    const inbox = [...(run.attempt.inbox ?? []), text];
    if (inbox.length > MOST_UNREAD)
      throw new Refusal('busy', `${MOST_UNREAD} messages are unread`, 'Wait for its next step.');
    return withAttempt(run, { inbox });
  });
}

/** What a run is waiting for the person to answer. With `requestId`, it must be that request. */
export function requireApproval(run: Run, requestId?: string): Approval {
  const approval = pendingApproval(requireLive(run));
  if (!approval) throw new Refusal('conflict', `sub-agent ${run.id} is not waiting for an approval`);
  if (requestId === undefined || approval.id === requestId) return approval;
  const hint = `Read the new request first: subagent resume ${run.id}`;
  throw new Refusal('conflict', `sub-agent ${run.id} now asks for something else`, hint);
}

/** The decision counts only for `requestId`, the request that the person was shown. */
export function answerApproval(context: Context, id: string, decision: Decision, requestId: string): Promise<Run> {
  const answer: Partial<Approval> = decision.approved
    ? { approved: true, for_good: decision.always || undefined }
    : { approved: false, reason: decision.reason?.trim() ? admitTask(context, decision.reason) : undefined };
  return steerRun(context, id, (run) => {
    const approval = { ...requireApproval(run, requestId), ...answer };
    const wait = { on: 'approval', since: approval.asked, approval } as const;
    return run.phase === 'waiting' ? { ...run, wait } : run;
  });
}

/**
 * Lets a held run start despite failed dependencies or missing variables. It still waits for unfinished dependencies.
 */
export async function releaseSubagent(context: Context, id: string): Promise<Run> {
  const released = await steerRun(context, id, (run) => {
    const failed = checkDependencies(context, run.after).failed.map((each) => each.id);
    if (run.phase !== 'queued' || !run.held) {
      const hint = 'A run is held when one that it was to start after has failed, or it lacks a key.';
      throw new Refusal('conflict', `sub-agent ${run.id} is not held (${shownState(run)})`, hint);
    }
    const { shell } = run.attempt;
    const needs = shell?.needs.filter((name) => failed.length > 0 || name in context.settings.env) ?? [];
    return withAttempt({ ...run, held: undefined }, { waived: failed, shell: shell && { ...shell, needs } });
  });
  await advanceQueue(context);
  return readSubagent(context, released.id);
}
