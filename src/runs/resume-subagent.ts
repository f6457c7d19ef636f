import { existsSync } from 'node:fs';
import type { Context } from '../base/context.ts';
import { logSize } from '../base/files/event-log.ts';
import { Refusal } from '../base/refusal.ts';
import type { Grant } from '../gates/approval.ts';
import { readMendedSubagent, undeliveredRun, unknownRun } from './read-subagent.ts';
import { attemptOf, isActive, type Run } from './run.ts';
import { runPath, updateRun } from './run-store.ts';
import { admitTask, startAttempt } from './start-attempt.ts';

export const CARRY_ON = 'You were interrupted. Continue the task from where you stopped, and give the complete result.';

export interface Resume {
  /** What to do next. Without it, a run that did not finish picks up from its partial work. */
  message?: string;
  /** Grants never carry over from an earlier attempt: whoever resumes may not be who gave them. */
  allow?: Grant[];
}

/** Starts a new attempt of an ended run, which is given the earlier ones as its history. */
export async function resumeSubagent(context: Context, id: string, { message, allow }: Resume): Promise<Run> {
  const earlier = await readMendedSubagent(context, id);
  if (isActive(earlier)) {
    const hint = `Follow it with \`subagent logs ${earlier.id} -f\`, or talk to it with \`subagent send\`.`;
    throw new Refusal('conflict', `sub-agent ${earlier.id} is still running`, hint);
  }
  if (message === undefined && earlier.status === 'done') {
    const hint = `Say what to do next: subagent resume ${earlier.id} "message".`;
    throw new Refusal('conflict', `sub-agent ${earlier.id} has finished, so there is nothing to pick up`, hint);
  }
  if (earlier.delivered === false) {
    throw undeliveredRun(earlier.id);
  }
  // An attempt that is bound to fail would only take the place of the earlier result.
  if (earlier.cwd !== undefined && !existsSync(earlier.cwd)) {
    const hint = 'Put the folder back, or spawn a new sub-agent.';
    throw new Refusal('conflict', `the folder ${earlier.cwd}, where ${earlier.id} was started, is gone`, hint);
  }
  const followUp = admitTask(context, message ?? earlier.task);

  const folder = context.settings.paths.subagents;
  return startAttempt(context, earlier.id, attemptOf(earlier) + 1, async (fields) => {
    const run = await updateRun(folder, earlier.id, context.now(), (stored) => {
      if (attemptOf(stored) !== attemptOf(earlier))
        throw new Refusal('conflict', `sub-agent ${earlier.id} was just resumed`);
      const logStart = logSize(runPath(folder, stored.id, 'log'));
      const { started, finished, exit_code, result, result_cut, outcome, error, deadline, delivered, ...kept } = stored;
      return {
        ...kept,
        ...fields,
        follow_up: message === undefined ? CARRY_ON : followUp,
        log_start: logStart,
        cwd: stored.cwd ?? context.cwd(),
        allow: allow?.length ? allow : undefined,
        // A run from Python Arka has no log, so its result would otherwise be gone.
        earlier_result: logStart === 0 ? (result ?? undefined) : stored.earlier_result,
      };
    });
    if (!run) throw unknownRun(id);
    return run;
  });
}
