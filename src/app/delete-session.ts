import { forgetChatName } from '../agents/usage/chat-names.ts';
import { usageFolder } from '../agents/usage/ledger.ts';
import type { Context } from '../base/context.ts';
import { Refusal } from '../base/refusal.ts';
import { sweepTickets } from '../chats/answer/answer-queue.ts';
import { type Chat, chatKey } from '../chats/chat.ts';
import { forgetOutgoing } from '../chats/outbox/outbox-store.ts';
import { forgetPause } from '../chats/pause.ts';
import { withoutIndex } from '../chats/search/index-folder.ts';
import { removeSession } from '../chats/session-store.ts';
import { eraseDeleted, keepDeleted } from '../chats/upkeep/deleted-chats.ts';
import { forgetReminders } from '../routines/routines-of-chat.ts';
import { detachRuns } from '../runs/chat/detach-runs.ts';
import { isInInbox } from '../webhook/inbox/inbox-store.ts';
import { forgetDeliveries } from '../webhook/record-delivery.ts';

/**
 * Removes every trace of a chat, and returns its key. `restorable` is for MCP clients: the turns are kept for a week,
 * and the chat's reminders and pause stay, since only the person may remove those.
 */
export async function deleteSession(context: Context, chat: Chat, { restorable = false } = {}): Promise<string> {
  const folder = context.settings.paths.sessions;
  if (sweepTickets(folder, chat).length > 0 || isInInbox(context, chat)) {
    throw new Refusal('busy', `${chatKey(chat)} is being answered`, 'Delete it once the reply has arrived.');
  }
  // First, so that no result or reminder can arrive afterwards and bring the chat back.
  const hadRuns = await detachRuns(context, chat);
  const hadReminders = !restorable && (await forgetReminders(context, chat));
  const hadDeliveries = await forgetDeliveries(context, chat);
  const hadOutgoing = await forgetOutgoing(context, chat, restorable);
  const hadPause = !restorable && forgetPause(context, chat);
  const hadCopy = !restorable && eraseDeleted(context, chat);
  const hadCalls = await forgetChatName(usageFolder(context.settings.paths), chat);
  const hadTraces = hadCalls || hadCopy || hadRuns || hadReminders || hadDeliveries || hadOutgoing || hadPause;
  const removed = await withoutIndex(context, () =>
    removeSession(folder, chat, (lock) => restorable && keepDeleted(context, chat, lock)),
  );
  const key = removed ?? (hadTraces && chatKey(chat));
  if (!key) throw new Refusal('not_found', `No session ${chatKey(chat)}.`, 'See `arka session list`.');
  return key;
}
