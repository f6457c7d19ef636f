import { chatStanding } from '../../agents/chat-standing.ts';
import type { Context } from '../../base/context.ts';
import { LIMITS } from '../../base/limits.ts';
import { firstChars } from '../../base/text.ts';
import type { Chat } from '../../chats/chat.ts';
import { isSendable } from '../../chats/outbox/queue-outgoing.ts';
import { sendOnce } from '../../chats/outbox/send-turn.ts';
import { type NewTurn, storeTurn } from '../../chats/store-turn.ts';
import { readResult } from '../read-subagent.ts';
import { storedRun, updateRun } from '../record/run-store.ts';
import { attachedChat, changesLabel, type Run, unreviewedChanges } from '../run.ts';
import { runName } from './tell-chat.ts';

/** A chat keeps a mark for each attempt posted to it. A mark is needed only until the run's record says `posted`. */
const MARKS_KEPT = 50;

/** `toOwner` names the run, since a phone shows only the text. A guest is not shown the task. */
function turnFor(context: Context, run: Run, toOwner: boolean): NewTurn {
  const named = runName(run);
  if (run.status === 'failed') return { role: 'system', text: `${named} failed (${run.outcome}): ${run.error}` };
  const result = readResult(context, run);
  const changes = unreviewedChanges(run);
  // The result itself will often claim that the files have been changed.
  const unapplied = changes ? `\n[Its changes (${changesLabel(changes)}) are in a copy, and wait for review.]` : '';
  if (result === '') return { role: 'system', text: `${named} finished with no output.${unapplied}` };
  const notice = `\n[Cut here. \`subagent resume ${run.id}\` prints all of it.]`;
  const text = toOwner && isSendable(result) ? `${named} finished:\n\n${result}` : result;
  const fitting = firstChars(text, LIMITS.turnChars - notice.length - unapplied.length);
  return { role: 'assistant', text: (fitting.length < text.length ? fitting + notice : text) + unapplied };
}

/** The run's chat is in the sessions folder of whoever spawned it, which may not be this process's. */
function withSessionsOf(context: Context, run: Run): Context {
  const { settings } = context;
  const paths = { ...settings.paths, sessions: run.attempt.sessions_dir ?? settings.paths.sessions };
  return { ...context, settings: { ...settings, paths } };
}

const isUnposted = (stored: Run | undefined, { attempt }: Run): boolean =>
  stored?.posted === false && stored.attempt.number === attempt.number;

async function postTo(context: Context, chat: Chat, run: Run): Promise<void> {
  const toOwner = !!run.send && chatStanding(context.settings, chat) === 'owner';
  const turn = { ...turnFor(context, run, toOwner), run_id: run.id };
  const mark = `${run.id}.${run.attempt.number}`;
  const isStillDue = (): boolean => isUnposted(storedRun(context, run.id), run);
  // An error may name local paths, so a guest's bridge gets results only.
  if (toOwner || (run.send && turn.role === 'assistant')) {
    if (isStillDue()) await sendOnce(context, chat, `run ${mark}`, turn);
    return;
  }
  await storeTurn(context, chat, turn, (session) => {
    const marks = session.deliveries ?? [];
    if (marks.includes(mark) || !isStillDue()) return undefined;
    return { ...session, deliveries: [...marks, mark].slice(-MARKS_KEPT) };
  });
}

/** Idempotent, also across processes: the turn and its mark are stored in one write. */
export async function postResult(context: Context, run: Run): Promise<void> {
  const chat = attachedChat(run);
  if (chat) await postTo(withSessionsOf(context, run), chat, run);
  await updateRun(context, run.id, (stored) =>
    stored.phase === 'ended' && isUnposted(stored, run) ? { ...stored, posted: true } : undefined,
  );
}
