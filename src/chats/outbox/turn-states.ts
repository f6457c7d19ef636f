import type { Context } from '../../base/context.ts';
import { type Chat, chatIdentity } from '../chat.ts';
import type { StoredTurn } from '../turn.ts';
import { readEndings, readOutbox } from './outbox-store.ts';
import { type Outgoing, type OutgoingState, outgoingChat, outgoingId, waitingState } from './outgoing.ts';

/** A reply goes by its request, so that a replay, the bridge's retry and the person cannot each send it. */
export function keyOf({ role, request_id, turn_id }: StoredTurn): string {
  return (role === 'assistant' && request_id) || turn_id;
}

/**
 * Reads the outbox once, for a transcript, unless the caller has its `messages`. The function gives undefined for a
 * turn that was never to be sent.
 */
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
    // A crash may have come between storing an outgoing turn and queueing it.
    return (mayBeThere && states.get(outgoingId(chat, keyOf(turn)))) || (turn.outgoing ? 'failed' : undefined);
  };
}
