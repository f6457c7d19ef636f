import type { Context } from '../../base/context.ts';
import { masked } from '../../base/secrets.ts';
import { changeChat } from '../change-chat.ts';
import type { Chat } from '../chat.ts';
import { entryOf, type History, isTurn } from '../history/entries.ts';
import { linesBackwards } from '../history/history-file.ts';
import { isCurrent } from '../history/timeline.ts';
import type { Said } from '../speakers.ts';
import { storeTurn } from '../store-turn.ts';
import type { StoredTurn } from '../turn.ts';
import type { Question } from './question.ts';

/** How far back a request is looked for. Every message pays for this, and the webhook's receipts reach further. */
const RECURS_WITHIN = 1000;

function turnsOfRequest(history: History, requestId: string): StoredTurn[] {
  const turns: StoredTurn[] = [];
  let looked = 0;
  for (const line of linesBackwards(history)) {
    const entry = line.includes(requestId) ? entryOf(line) : undefined;
    if (entry && isTurn(entry) && entry.request_id === requestId) turns.push(entry);
    if (++looked === RECURS_WITHIN || turns.at(-1)?.role === 'user') break;
  }
  return turns;
}

export function saidIn({ text, asker, sender }: Question): Said & { role: 'user'; author: 'person' | 'sender' } {
  return { role: 'user', text, author: asker ?? 'sender', sender };
}

/** Stores a question, unless the chat has it under its request id. Gives its turn's id, and any reply that it has. */
export async function storeQuestion(context: Context, question: Question): Promise<{ id?: string; reply?: string }> {
  const { chat, title, group, sender, requestId: request_id } = question;
  const hidden = (text: string | undefined): string | undefined => text && masked(text, context.settings.secrets);
  const asked = { ...saidIn(question), sender: hidden(sender), request_id, private: question.private || undefined };
  let earlier: StoredTurn[] = [];
  const { turn, keptAside } = await storeTurn(context, chat, asked, (session, { history }) => {
    earlier = request_id ? turnsOfRequest(history, request_id) : [];
    if (earlier.length > 0) return undefined;
    const fromBridge = session.title_fixed ? undefined : hidden(title);
    return { ...session, title: fromBridge || session.title, group: group ?? session.group };
  });
  if (keptAside) question.onEvent?.({ type: 'note', text: `The chat's file was damaged. It is kept as ${keptAside}` });
  const reply = earlier.find(({ role, author }) => role === 'assistant' && author === 'agent');
  return { id: (turn ?? earlier.at(-1))?.turn_id, reply: reply?.text };
}

/** `question` is the turn that failed. After a reset it is nobody's concern. */
export async function noteUnanswered(
  context: Context,
  chat: Chat,
  reason: string,
  question: { id?: string; byPerson?: boolean } = {},
): Promise<void> {
  await changeChat(context, chat, (open) => {
    const { session } = open;
    if (open.isNew || (question.id && !isCurrent(open.history, question.id))) return;
    // A sender who still waits matters more than an aside that failed.
    if (question.byPerson && session.unanswered && !session.unanswered.by_person) return;
    open.session = { ...session, unanswered: { ts: open.now, reason, by_person: question.byPerson || undefined } };
  });
}
