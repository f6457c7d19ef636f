import type { Context } from '../base/context.ts';
import { type Pruned, type PruneOrder, pruneSessions } from '../chats/upkeep/prune-sessions.ts';
import { pruneDeliveries } from '../webhook/record-delivery.ts';

/** Erases old turns, and the webhook's log lines of that age, which quote them. */
export async function pruneHistory(context: Context, order: PruneOrder): Promise<Pruned> {
  const pruned = await pruneSessions(context, order);
  if (!order.dryRun) await pruneDeliveries(context, context.now() - order.olderThan, order.chat);
  return pruned;
}
