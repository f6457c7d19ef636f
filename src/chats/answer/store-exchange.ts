import type { Context } from '../../base/context.ts';
import { masked } from '../../base/secrets.ts';
import { changeChat } from '../change-chat.ts';
import type { Chat } from '../chat.ts';
import { entryOf, type History, isTurn } from '../history/entries.ts';
import { linesBackwards } from '../history/history-file.ts';
import type { WholeSession } from '../history/reconcile.ts';
import { isCurrent } from '../history/timeline.ts';
import type { Said } from '../speakers.ts';
import { storeTurn } from '../store-turn.ts';
import type { StoredTurn } from '../turn.ts';
import type { Question } from './question.ts';

/** How many history lines are searched for a request id. Every message pays for this; receipts cover older retries. */
const LINES_SEARCHED = 1000;

function turnsOfRequest(history: History, requestId: string): StoredTurn[] {
  const turns: StoredTurn[] = [];
  let looked = 0;
  for (const line of linesBackwards(history)) {
    const entry = line.includes(requestId) ? entryOf(line) : undefined;
    if (entry && isTurn(entry) && entry.request_id === requestId) turns.push(entry);
    if (++looked === LINES_SEARCHED || turns.at(-1)?.role === 'user') break;
  }
  return turns;
}

export function saidIn({ text, asker, sender }: Question): Said & { role: 'user'; author: 'person' | 'sender' } {
  return { role: 'user', text, author: asker ?? 'sender', sender };
}

interface StoredQuestion {
  /** The id of its turn. */
  id?: string;
  /** The reply that an earlier try has stored. */
  reply?: string;
  session: WholeSession;
}

/** Stores a question, unless its request id is already in the chat. */
export async function storeQuestion(context: Context, question: Question): Promise<StoredQuestion> {
  const { chat, title, group, sender, requestId: request_id } = question;
  const hidden = (text: string | undefined): string | undefined => text && masked(text, context.settings.secrets);
  const asked = { ...saidIn(question), sender: hidden(sender), request_id, private: question.private || undefined };
  let earlier: StoredTurn[] = [];
  const { turn, session, keptAside } = await storeTurn(context, chat, asked, (session, { history }) => {
    earlier = request_id ? turnsOfRequest(history, request_id) : [];
    if (earlier.length > 0) return undefined;
    const fromBridge = session.title_fixed ? undefined : hidden(title);
    return { ...session, title: fromBridge || session.title, group: group ?? session.group };
  });
  if (keptAside) question.onEvent?.({ type: 'note', text: `The chat's file was damaged. It is kept as ${keptAside}` });
  const reply = earlier.find(({ role, author }) => role === 'assistant' && author === 'agent');
  return { id: (turn ?? earlier.at(-1))?.turn_id, reply: reply?.text, session };
}

/** Records why a question got no reply. Does nothing if the chat has been reset since it was asked. */
export async function noteUnanswered(
  context: Context,
  chat: Chat,
  reason: string,
  question: { id?: string; byPerson?: boolean } = {},
): Promise<void> {
  await changeChat(context, chat, (open) => {
    const { session } = open;
    if (open.isNew || (question.id && !isCurrent(open.history, question.id))) return;
    // The person's own failed question must not hide that a guest is still unanswered.
    if (question.byPerson && session.unanswered && !session.unanswered.by_person) return;
    open.session = { ...session, unanswered: { ts: open.now, reason, by_person: question.byPerson || undefined } };
  });
}
