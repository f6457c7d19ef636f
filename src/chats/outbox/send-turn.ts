import type { Context } from '../../base/context.ts';
import { Refusal } from '../../base/refusal.ts';
import { fingerprint, randomId } from '../../base/text.ts';
import { admitTurn, screenText } from '../../gates/screen-text.ts';
import { amendTurn, findTurn } from '../amend-turn.ts';
import type { Chat } from '../chat.ts';
import { type NewTurn, storeTurn } from '../store-turn.ts';
import { requireRoom } from './outbox-store.ts';
import { outgoingId } from './outgoing.ts';
import { isSendable, queueOutgoing, stateOfKey } from './queue-outgoing.ts';
import { keyOf } from './turn-states.ts';

/** Stores a turn, unless the chat has one under this key. */
export async function storeOnce(context: Context, chat: Chat, key: string, turn: NewTurn): Promise<void> {
  const turn_id = fingerprint(key);
  await storeTurn(context, chat, { ...turn, turn_id }, (session) =>
    session.turns.some((each) => each.turn_id === turn_id) ? undefined : session,
  );
}

/**
 * Stores a turn and queues it. It is idempotent for a key and a chat, so after a crash just call it again. A silence
 * token is stored but not sent. It applies no gate, and refuses when the outbox is full. Returns the outbox id.
 */
export async function sendOnce(
  context: Context,
  chat: Chat,
  key: string,
  given: Pick<NewTurn, 'text'> & Partial<Pick<NewTurn, 'role' | 'author' | 'run_id'>>,
): Promise<string> {
  const turn_id = fingerprint(key);
  if (!stateOfKey(context, chat, turn_id)) {
    const outgoing = isSendable(given.text) || undefined;
    if (outgoing) requireRoom(context, given.text);
    if (context.settings.sessions.enabled)
      await storeOnce(context, chat, key, { role: 'assistant', ...given, outgoing });
    await queueOutgoing(context, chat, { key: turn_id, text: given.text });
  }
  return outgoingId(chat, turn_id);
}

function refuseSilence(text: string): void {
  if (!isSendable(text)) throw new Refusal('invalid', 'a silence token is never sent', 'Say it in other words.');
}

/** Sends the person's own words, as the assistant's turn. Returns the id in the outbox. */
export function sendAsPerson(context: Context, chat: Chat, text: string): Promise<string> {
  admitTurn(context, text, 'prompt');
  screenText(context, `${chat.channel} / ${chat.chatId}`);
  refuseSilence(text);
  return sendOnce(context, chat, randomId(), { text, author: 'person' });
}

/** Sends a turn that the chat has. A private one is shared from then on. Returns the id in the outbox. */
export async function sendStoredTurn(context: Context, chat: Chat, turnId: string): Promise<string> {
  const turn = findTurn(context, chat, turnId);
  if (!turn) throw new Refusal('not_found', `No turn ${turnId}.`, '`arka session resume --json` has each `turn_id`.');
  if (turn.role === 'user') throw new Refusal('invalid', 'a question cannot be sent', 'Choose a reply or a result.');
  refuseSilence(turn.text);
  const key = keyOf(turn);
  const queued = await queueOutgoing(context, chat, { key, text: turn.text, again: true });
  // Shared only after queueing, so that a private turn stays private if the outbox is full.
  if (turn.private || !turn.outgoing) await amendTurn(context, chat, turnId, { private: false, outgoing: true });
  if (!queued) throw new Refusal('conflict', `that turn is already ${stateOfKey(context, chat, key)}`);
  return outgoingId(chat, key);
}
