import type { Context } from '../../base/context.ts';
import type { Damage } from '../../base/files/damage.ts';
import { type Bridge, readBridges } from './bridges.ts';
import { readOutbox } from './outbox-store.ts';
import { type Outgoing, waitingState, whyStuck } from './outgoing.ts';

export type WaitingMessage = Outgoing & { state: 'queued' | 'failed' };

/** What waits to be sent, and when each bridge last fetched. */
export function listOutbox(context: Context): { messages: WaitingMessage[]; bridges: Bridge[]; damaged: Damage[] } {
  const { messages, damaged } = readOutbox(context);
  const now = context.now();
  return {
    messages: messages.map((each) => ({ ...each, state: waitingState(each, now), error: whyStuck(each, now) })),
    bridges: readBridges(context),
    damaged,
  };
}
