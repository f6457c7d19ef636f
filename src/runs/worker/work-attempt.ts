import { runAgent } from '../../agents/engines/run-engine.ts';
import type { Context } from '../../base/context.ts';
import { withDeadline } from '../../base/deadline.ts';
import { EXIT_CODES } from '../../base/exit-codes.ts';
import { attachedChat, type Ending, jobOf, type Run, withAttempt } from '../run.ts';
import { earlierSession } from './earlier-session.ts';
import { budgetKeeper } from './keep-budget.ts';
import { failure, LiveAttempt } from './live-attempt.ts';
import { runPrompt } from './run-prompt.ts';
import { askPerson } from './wait-for-person.ts';
import { openWorkplace } from './workplace.ts';

async function work(live: LiveAttempt): Promise<void> {
  const { context, run, clock } = live;
  const { attempt, agent } = run;
  if (!agent) throw new Error('its record does not say what is to do the work');
  const session = earlierSession(context, run);
  live.note({ type: 'start', attempt: attempt.number, engine: agent.label });
  const { cwd, tools, guidance, followUp, earlierChanges } = await openWorkplace(live);
  const prompt = await runPrompt(context, withAttempt(run, { follow_up: followUp }), agent, earlierChanges);
  if (followUp !== undefined) live.note({ type: 'message', text: followUp });
  // A run that was cancelled while it was starting must not start its engine.
  live.poll();
  clock.signal.throwIfAborted();
  await runAgent(context.settings, agent, {
    ...prompt,
    cwd,
    guidance,
    job: jobOf(run),
    spender: {
      source: run.routine_id ? 'routine' : 'run',
      // Read at each call, so that a chat which is deleted meanwhile is not named again.
      get chat() {
        live.poll();
        return attachedChat(live.run);
      },
      run: run.id,
      routine: run.routine_id,
    },
    session,
    signal: clock.signal,
    emit: (event) => live.note(event),
    tools: { ...tools, allow: attempt.allow ?? [], mcp: attempt.mcp, approve: (request) => askPerson(live, request) },
    withinBudget: budgetKeeper(live),
    takeMessages: () => live.takeMessages(),
  });
}

/** Runs the engine under the attempt's timeout, and returns how it ended. */
export function workAttempt(context: Context, run: Run, terminated: AbortSignal): Promise<Ending> {
  const seconds = run.attempt.timeout ?? context.settings.subagents.timeout;
  return withDeadline({ seconds, late: new Error('it timed out') }, async (clock) => {
    const live = new LiveAttempt(context, run, clock, terminated);
    const ending = await work(live).then((): Ending => ({}), failure);
    live.close();
    if (!clock.signal.aborted) return ending;
    const error = `it timed out after ${Number(live.allowed.toFixed(1))} s`;
    return live.cause ?? { outcome: 'timed_out', error, exitCode: EXIT_CODES.timed_out };
  });
}
