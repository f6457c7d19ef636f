import { chatStanding } from '../../agents/chat-standing.ts';
import type { Context } from '../../base/context.ts';
import { LIMITS } from '../../base/limits.ts';
import { firstChars } from '../../base/text.ts';
import { sendOnce } from '../../chats/outbox/send-turn.ts';
import { type NewTurn, storeTurn } from '../../chats/store-turn.ts';
import { readResult } from '../read-subagent.ts';
import { readRunRecord, updateRun } from '../record/run-store.ts';
import { attachedChat, changesLabel, type Run, unreviewedChanges } from '../run.ts';
import { runName } from './tell-chat.ts';

/** A chat notes each attempt that has posted to it, which is needed only until the run's record says so too. */
const MARKS_KEPT = 50;

function turnFor(context: Context, run: Run): NewTurn {
  const named = runName(run);
  if (run.status === 'failed') return { role: 'system', text: `${named} failed (${run.outcome}): ${run.error}` };
  const result = readResult(context, run);
  const changes = unreviewedChanges(run);
  // Its own words may well say that the files are changed.
  const unapplied = changes ? `\n[Its changes (${changesLabel(changes)}) are in a copy, and wait for review.]` : '';
  if (result === '') return { role: 'system', text: `${named} finished with no output.${unapplied}` };
  const notice = `\n[Cut here. \`subagent resume ${run.id}\` prints all of it.]`;
  const fitting = firstChars(result, LIMITS.turnChars - notice.length - unapplied.length);
  return { role: 'assistant', text: (fitting.length < result.length ? fitting + notice : result) + unapplied };
}

function inStoreOf(run: Run, context: Context): Context {
  const { settings } = context;
  const paths = { ...settings.paths, sessions: run.attempt.sessions_dir ?? settings.paths.sessions };
  return { ...context, settings: { ...settings, paths } };
}

/** Safe to call again, and from several processes: the turn and its mark are stored in one write. */
export async function postResult(context: Context, run: Run): Promise<void> {
  const folder = context.settings.paths.subagents;
  const chat = attachedChat(run);
  const mark = `${run.id}.${run.attempt.number}`;
  const due = (stored: Run | undefined): boolean =>
    stored?.posted === false && stored.attempt.number === run.attempt.number;
  const turn = chat && { ...turnFor(context, run), run_id: run.id };
  // Why a run failed may name local paths, which are not for a guest.
  if (turn && run.send && (turn.role === 'assistant' || chatStanding(context.settings, chat) === 'owner')) {
    if (due(readRunRecord(folder, run.id).value)) await sendOnce(inStoreOf(run, context), chat, `run ${mark}`, turn);
  } else if (turn) {
    await storeTurn(inStoreOf(run, context), chat, turn, (session) => {
      const marks = session.deliveries ?? [];
      if (marks.includes(mark) || !due(readRunRecord(folder, run.id).value)) return undefined;
      return { ...session, deliveries: [...marks, mark].slice(-MARKS_KEPT) };
    });
  }
  await updateRun(folder, run.id, context.now(), (stored) =>
    stored.phase === 'ended' && due(stored) ? { ...stored, posted: true } : undefined,
  );
}
