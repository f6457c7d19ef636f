import { existsSync } from 'node:fs';
import type { Agent } from '../agents/agent.ts';
import { requirePrices, spent } from '../agents/usage/budget.ts';
import type { Context } from '../base/context.ts';
import { logSize } from '../base/files/event-log.ts';
import { Refusal } from '../base/refusal.ts';
import { type AttemptOptions, admitAttempt, agentFor, QUEUED } from './admit-attempt.ts';
import { admitTask } from './admit-task.ts';
import { readSettledSubagent } from './ending/settle-run.ts';
import { unendedRun, unknownRun, unpostedRun } from './read-subagent.ts';
import { logPath, updateRun } from './record/run-store.ts';
import { runUsage } from './record/run-usage.ts';
import { attachedChat, inPhase, isActive, isPythons, type Run } from './run.ts';

export const CARRY_ON = 'You were interrupted. Continue the task from where you stopped, and give the complete result.';

export interface Resume extends AttemptOptions {
  /** What to do next. Without it, a run that did not finish picks up from its partial work. */
  message?: string;
  /** See `redoRun`. */
  redo?: boolean;
}

function requireResumable(earlier: Run, message: string | undefined): void {
  if (isActive(earlier)) {
    const hint = `Follow it with \`subagent logs ${earlier.id} -f\`, or talk to it with \`subagent send\`.`;
    throw unendedRun(earlier, hint);
  }
  if (message === undefined && earlier.status === 'done') {
    const hint = `Say what to do next: subagent resume ${earlier.id} "message".`;
    throw new Refusal('conflict', `sub-agent ${earlier.id} has finished, so there is nothing to pick up`, hint);
  }
  if (earlier.posted === false) throw unpostedRun(earlier.id);
  // The new attempt would be certain to fail, and would replace the earlier result.
  if (earlier.cwd !== undefined && !existsSync(earlier.cwd)) {
    const hint = 'Put the folder back, or spawn a new sub-agent.';
    throw new Refusal('conflict', `the folder ${earlier.cwd}, where ${earlier.id} was started, is gone`, hint);
  }
}

/** The run keeps its agent, unless another is named or it has none on record. */
async function agentToResume(context: Context, earlier: Run, resume: Resume): Promise<Agent> {
  const isNamed = Boolean(resume.chosen?.agent ?? resume.chosen?.model);
  if (!isNamed && earlier.agent) return earlier.agent;
  const agent = await agentFor(context, attachedChat(earlier), resume);
  if (isNamed && agent.isolate && agent.name !== earlier.agent?.name && !earlier.isolation) {
    const clash = `the agent ${agent.name} works in a copy, and sub-agent ${earlier.id} has worked in place`;
    throw new Refusal('conflict', clash, 'Spawn a new sub-agent with it.');
  }
  return agent;
}

/** Starts a new attempt of an ended run, which is given the earlier ones as its history. */
export async function resumeSubagent(context: Context, id: string, resume: Resume): Promise<Run> {
  const { message } = resume;
  const earlier = await readSettledSubagent(context, id);
  requireResumable(earlier, message);
  const followUp = admitTask(context, message ?? earlier.task);

  const number = earlier.attempt.number + 1;
  // A run that was cancelled in the queue has no work to continue, and still waits for its dependencies.
  const neverRan = !isPythons(earlier) && !earlier.attempt.worker && earlier.attempt.follow_up === undefined;
  const after = earlier.attempt.worker ? undefined : earlier.after;
  const agent = await agentToResume(context, earlier, resume);
  const budget = resume.budget === undefined ? earlier.budget : spent(runUsage(context, earlier.id)) + resume.budget;
  if (budget !== undefined) await requirePrices(context.settings, agent, 'a budget');
  return admitAttempt(context, { id: earlier.id, number, agent, after }, resume, async (attempt) => {
    const run = await updateRun(context, earlier.id, (stored) => {
      if (stored.attempt.number >= number) throw new Refusal('conflict', `sub-agent ${earlier.id} was just resumed`);
      const logStart = logSize(logPath(context, stored.id));
      const carryOn = neverRan ? undefined : CARRY_ON;
      return {
        ...inPhase(stored, QUEUED),
        attempt: {
          ...attempt,
          mcp: attempt.mcp ?? stored.attempt.mcp,
          follow_up: message === undefined ? carryOn : followUp,
          log_start: logStart,
          // A redo that was cancelled in the queue is still to be done.
          redo: resume.redo ?? (stored.attempt.worker ? undefined : stored.attempt.redo),
        },
        agent,
        budget,
        // A result that a program asked for is not sent to a bridge.
        send: resume.asker === 'person' ? stored.send : undefined,
        cwd: stored.cwd ?? context.cwd(),
        // A run from Python Arka has no log, so its result would otherwise be gone.
        earlier_result: logStart === 0 ? stored.result : stored.earlier_result,
      };
    });
    if (!run) throw unknownRun(id);
    return run;
  });
}
