import type { Context } from '../base/context.ts';
import { LIMITS } from '../base/limits.ts';
import { firstChars, oneLine } from '../base/text.ts';
import { type NewTurn, storeTurn } from '../chats/store-turn.ts';
import { readResult } from './read-subagent.ts';
import { attachedChat, attemptOf, type Run } from './run.ts';
import { readRunRecord, updateRun } from './run-store.ts';

/** A receipt is needed only until the run's record says `delivered`, which the next writer sees to. */
const RECEIPTS_KEPT = 50;

function turnFor(context: Context, run: Run): NewTurn {
  const named = `Sub-agent ${run.id} ("${firstChars(oneLine(run.task), 80)}")`;
  if (run.status === 'failed') return { role: 'system', text: `${named} failed (${run.outcome}): ${run.error}` };
  const result = readResult(context, run);
  if (result === '') return { role: 'system', text: `${named} finished with no output.` };
  const notice = `\n[Cut here. \`subagent resume ${run.id}\` prints all of it.]`;
  const fitting = firstChars(result, LIMITS.turnChars - notice.length);
  return { role: 'assistant', text: fitting.length < result.length ? fitting + notice : result };
}

function inStoreOf(run: Run, context: Context): Context {
  const { settings } = context;
  const paths = { ...settings.paths, sessions: run.sessions_dir ?? settings.paths.sessions };
  return { ...context, settings: { ...settings, paths } };
}

/** Safe to call again, and from several processes: the turn and its receipt are stored in one write. */
export async function deliverResult(context: Context, run: Run): Promise<void> {
  const folder = context.settings.paths.subagents;
  const chat = attachedChat(run);
  const receipt = `${run.id}.${attemptOf(run)}`;
  const due = (stored: Run | undefined): boolean => stored?.delivered === false && attemptOf(stored) === attemptOf(run);
  if (chat) {
    await storeTurn(inStoreOf(run, context), chat, { ...turnFor(context, run), run_id: run.id }, (session) => {
      const receipts = session.deliveries ?? [];
      if (receipts.includes(receipt) || !due(readRunRecord(folder, run.id).value)) return undefined;
      return { ...session, deliveries: [...receipts, receipt].slice(-RECEIPTS_KEPT) };
    });
  }
  await updateRun(folder, run.id, context.now(), (stored) =>
    due(stored) ? { ...stored, delivered: true } : undefined,
  );
}
