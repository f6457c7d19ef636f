import type { Context } from '../../base/context.ts';
import { endJob } from '../../base/processes/process-tree.ts';
import { INTERRUPTED, PERHAPS_UNSENT } from '../webhook.ts';
import { type Accepted, leaveInbox } from './inbox-store.ts';
import { keepMessage, keepUnanswered } from './keep-message.ts';
import { readReceipt } from './receipts.ts';
import { type Caller, fail, NO_REPLY_WANTED, settle } from './settle.ts';

async function rescue(context: Context, message: Accepted): Promise<void> {
  const nobody: Caller = { started: Date.now() };
  const stored = await keepMessage(context, message);
  const reply = stored.reply ?? readReceipt(context.settings.paths.cache, message.chat, message.requestId)?.reply;
  if (message.wantsReply === false) {
    await settle(context, message, { unasked: NO_REPLY_WANTED }, nobody);
  } else if (reply === undefined) {
    await keepUnanswered(context, message, INTERRUPTED);
    await fail(context, message, INTERRUPTED, nobody);
  } else {
    await fail(context, message, PERHAPS_UNSENT, nobody, reply);
  }
  leaveInbox(context, message);
}

/** Kills the engines of interrupted messages, stores each message in its chat, and logs it as failed, for a replay. */
export async function rescueMessages(context: Context, orphans: Accepted[]): Promise<void> {
  await Promise.all([...new Set(orphans.map(({ job }) => job))].map((job) => endJob(job)));
  // One chat that cannot be written must not hold up the others.
  for (const message of orphans) await rescue(context, message).catch(() => {});
}
