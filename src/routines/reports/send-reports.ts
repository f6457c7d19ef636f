import { chatStanding } from '../../agents/chat-standing.ts';
import type { Context } from '../../base/context.ts';
import { firstChars } from '../../base/text.ts';
import type { Chat } from '../../chats/chat.ts';
import { isSendable } from '../../chats/outbox/queue-outgoing.ts';
import { sendOnce, storeOnce } from '../../chats/outbox/send-turn.ts';
import { whyStopped } from '../../runs/chat/tell-chat.ts';
import { listSubagents } from '../../runs/list-subagents.ts';
import { lookAtRun, readResult } from '../../runs/read-subagent.ts';
import { observedRun } from '../state/past-runs.ts';
import { REPORT_CHARS, type RoutineState, type StoredRun } from '../state/routine-state.ts';
import { readStates, updateStates } from '../state/state-store.ts';
import { destinationOf } from './destination.ts';

// Each run of a routine with `to` is stored with a `report`, which stays until it has been sent. Any process may send
// it, even twice: its text depends only on stored state, and the outbox accepts each key once.

const RECENT_RUNS = 50;

type Ending = { result: string; failure?: undefined } | { failure: string };

/** Finds the run's sub-agent if the process that spawned it was killed before it could record the id. */
function withRunId(context: Context, id: string, stored: StoredRun): StoredRun {
  if (stored.runId || stored.outcome !== 'running' || observedRun(context, stored)?.outcome === 'running') {
    return stored;
  }
  const since = listSubagents(context, RECENT_RUNS).items.filter(({ created }) => created >= stored.ts);
  return { ...stored, runId: since.findLast(({ routine_id }) => routine_id === id)?.id };
}

/** `gone` means that there is nothing to tell: its sub-agent was deleted, or is no longer to send. */
function endingOf(context: Context, id: string, stored: StoredRun): Ending | 'running' | 'gone' {
  const last = observedRun(context, withRunId(context, id, stored));
  const run = last?.runId ? lookAtRun(context, last.runId).value : undefined;
  // `send` is cleared when a program resumes the run.
  if (!last || (run && !run.send)) return 'gone';
  // The result of a run whose worker has died is not there until the run has been mended.
  if (last.outcome === 'running' || (run && run.finished === undefined)) return 'running';
  if (last.outcome !== 'done') return { failure: last.detail ?? last.outcome };
  return { result: run ? readResult(context, run) : (stored.report?.text ?? '') };
}

/** The text for the chat. Empty for a silent result, and for a failure after one that it has been told of. */
function wording(context: Context, { id, failing }: RoutineState, chat: Chat, ending: Ending): string {
  if (ending.failure !== undefined) {
    // The cause may name local paths, which are not for a guest.
    const cause = chatStanding(context.settings, chat) === 'guest' ? '.' : `: ${ending.failure}`;
    return failing ? '' : `Routine ${id} failed${cause}\nYou will be told when it works again.`;
  }
  const fitting = firstChars(ending.result, REPORT_CHARS);
  const result = fitting.length < ending.result.length ? `${fitting}\n[Cut here.]` : fitting;
  return [failing && `Routine ${id} works again.`, isSendable(result) && result].filter(Boolean).join('\n\n');
}

async function tell(context: Context, chat: Chat, key: string, text: string): Promise<void> {
  // The terminal's chats have no bridge. The dashboard shows the turn as unread.
  if (chatStanding(context.settings, chat) === 'cli') await storeOnce(context, chat, key, { role: 'assistant', text });
  else await sendOnce(context, chat, key, { text });
}

/** A run that waits for the person blocks all later slots, which would look like a monitor with nothing to report. */
async function tellOfWait(context: Context, chat: Chat, id: string, runId: string | undefined): Promise<void> {
  const run = runId ? lookAtRun(context, runId).value : undefined;
  const why = run && whyStopped(run);
  if (!run || !why || chatStanding(context.settings, chat) !== 'owner') return;
  await tell(context, chat, `wait ${run.id}`, `Routine ${id} ${why}. See sub-agent ${run.id} in the dashboard.`);
}

const oldestDue = ({ last, earlier = [] }: RoutineState): StoredRun | undefined =>
  [last, ...earlier].findLast((run) => run?.report);

/** Sends a routine's oldest report, and says whether there may be another. */
async function sendNext(context: Context, id: string): Promise<boolean> {
  const state = readStates(context).get(id);
  const due = state && oldestDue(state);
  if (!state || !due?.report) return false;
  const { to, key } = due.report;
  const ending = endingOf(context, id, due);
  const chat = destinationOf(context, to);
  if (ending === 'running') {
    await tellOfWait(context, chat, id, due.runId);
    return false;
  }
  const text = ending === 'gone' ? '' : wording(context, state, chat, ending);
  if (text) await tell(context, chat, key, text);
  await updateStates(context, (states) => {
    const stored = states.get(id);
    if (!stored || oldestDue(stored)?.report?.key !== key) return;
    const done = (run: StoredRun): StoredRun => (run.report?.key === key ? { ...run, report: undefined } : run);
    const failing = ending === 'gone' ? stored.failing : ending.failure !== undefined || undefined;
    states.set(id, { ...stored, failing, last: stored.last && done(stored.last), earlier: stored.earlier?.map(done) });
  });
  return true;
}

export async function sendReports(context: Context): Promise<void> {
  for (const state of readStates(context).values()) {
    let hasMore = oldestDue(state) !== undefined;
    // A report that cannot be sent now, as to a full outbox, stays due and does not block other routines.
    while (hasMore) hasMore = await sendNext(context, state.id).catch(() => false);
  }
}
