import { type Chat, chatKey } from '../../domain/chat.ts';
import { Refusal } from '../../domain/refusal.ts';
import { sweepTickets } from '../../system/answer-queue.ts';
import { removeSession } from '../../system/session-store.ts';
import type { Context } from '../context.ts';
import { detachRuns } from '../subagents/detach-runs.ts';
import { forgetDeliveries } from '../webhook/record-delivery.ts';

/** Removes every trace of a chat, and gives its key. */
export async function deleteSession(context: Context, chat: Chat): Promise<string> {
  const folder = context.settings.paths.sessions;
  if (sweepTickets(folder, chat).length > 0) {
    throw new Refusal('busy', `${chatKey(chat)} is being answered`, 'Delete it once the reply has arrived.');
  }
  // First, so that no result can arrive afterwards and bring the chat back.
  const hadRuns = await detachRuns(context, chat);
  const hadDeliveries = await forgetDeliveries(context, chat);
  const key = (await removeSession(folder, chat)) ?? ((hadRuns || hadDeliveries) && chatKey(chat));
  if (!key) throw new Refusal('not_found', `No session ${chatKey(chat)}.`, 'See `arka session list`.');
  return key;
}
