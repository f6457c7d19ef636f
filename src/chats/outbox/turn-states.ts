import type { Context } from '../../base/context.ts';
import { type Chat, chatIdentity } from '../chat.ts';
import type { StoredTurn } from '../turn.ts';
import { readEndings, readOutbox } from './outbox-store.ts';
import { type Outgoing, type OutgoingState, outgoingChat, outgoingId, waitingState } from './outgoing.ts';

/** A reply is keyed by its request id, so that a replay, a bridge's retry and the person cannot each send it. */
export function keyOf({ role, request_id, turn_id }: StoredTurn): string {
  return (role === 'assistant' && request_id) || turn_id;
}

/** Returns a lookup of each turn's state in the outbox, which is undefined for a turn that was never to be sent. */
export function outgoingStates(
  context: Context,
  chat: Chat,
  messages: readonly Outgoing[] = readOutbox(context).messages,
): (turn: StoredTurn) => OutgoingState | undefined {
  const waiting = messages.filter((each) => chatIdentity(outgoingChat(each)) === chatIdentity(chat));
  const states = new Map<string, OutgoingState>([
    ...waiting.map((message) => [message.id, waitingState(message, context.now())] as const),
    ...readEndings(context, chat),
  ]);
  return (turn) => {
    const mayBeThere = states.size > 0 && (turn.outgoing || (turn.role === 'assistant' && turn.request_id));
    const state = mayBeThere ? states.get(outgoingId(chat, keyOf(turn))) : undefined;
    // An outgoing turn with no state means a crash between storing it and queueing it.
    return state ?? (turn.outgoing ? 'failed' : undefined);
  };
}
