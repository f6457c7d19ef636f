import type { Context } from '../base/context.ts';
import { Refusal } from '../base/refusal.ts';
import { readMendedSubagent, unknownRun } from './read-subagent.ts';
import { isActive, pendingApproval, type Run, runState, secondsLeft } from './run.ts';
import { updateRun } from './run-store.ts';
import { admitTask } from './start-attempt.ts';

const MOST_UNREAD = 50;

function requireLive(run: Run): void {
  if (!isActive(run)) {
    const hint = `See its result, or carry on, with \`subagent resume ${run.id}\`.`;
    throw new Refusal('conflict', `sub-agent ${run.id} is not running (${runState(run)})`, hint);
  }
  if (run.pid === undefined) {
    const hint = 'Its record names no process. Stop the Python command that started it.';
    throw new Refusal('conflict', `sub-agent ${run.id} belongs to Python Arka`, hint);
  }
}

/** Changes the record of a live run, where its worker will see it. */
export async function steerRun(context: Context, id: string, change: (run: Run) => Run): Promise<Run> {
  const seen = await readMendedSubagent(context, id);
  requireLive(seen);
  const run = await updateRun(context.settings.paths.subagents, seen.id, context.now(), (stored) => {
    requireLive(stored);
    return change(stored);
  });
  if (!run) throw unknownRun(id);
  return run;
}

export async function extendSubagent(
  context: Context,
  id: string,
  seconds: number = context.settings.subagents.timeout,
): Promise<Run> {
  if (!(seconds > 0))
    throw new Refusal('usage', 'the extra time must be more than nothing', 'Write it like 90s or 10m.');
  return steerRun(context, id, (run) => {
    if ((secondsLeft(run, context.now()) ?? 1) <= 0) {
      const hint = `Once it has stopped, use \`subagent resume ${run.id} --continue\`.`;
      throw new Refusal('conflict', `sub-agent ${run.id} has already run out of time`, hint);
    }
    const deadline = run.deadline ?? context.now() + context.settings.subagents.timeout;
    return { ...run, deadline: deadline + seconds };
  });
}

/** Leaves a message that the run reads before its next step. */
export async function sendToSubagent(context: Context, id: string, message: string): Promise<Run> {
  const text = admitTask(context, message);
  return steerRun(context, id, (run) => {
    if (!run.takes_messages) {
      const hint = `Only a model can be messaged. Once this has ended, use \`subagent resume ${run.id} "message"\`.`;
      throw new Refusal('conflict', `sub-agent ${run.id} runs a program that has already read its prompt`, hint);
    }
    const inbox = [...(run.inbox ?? []), text];
    if (inbox.length > MOST_UNREAD)
      throw new Refusal('busy', `${MOST_UNREAD} messages are unread`, 'Wait for its next step.');
    return { ...run, inbox };
  });
}

/** With `approvalId`, the answer counts only for the request that the person was shown. */
export function answerApproval(context: Context, id: string, approved: boolean, approvalId?: string): Promise<Run> {
  return steerRun(context, id, (run) => {
    const approval = pendingApproval(run);
    if (!approval) throw new Refusal('conflict', `sub-agent ${run.id} is not waiting for an approval`);
    if (approvalId !== undefined && approval.id !== approvalId) {
      throw new Refusal('conflict', `sub-agent ${run.id} now asks for something else`, 'Read the new request first.');
    }
    return { ...run, approval: { ...approval, approved } };
  });
}
