import type { Context } from '../../base/context.ts';
import { explainInFull, Refusal } from '../../base/refusal.ts';
import { masked } from '../../base/secrets.ts';
import { runChatCommand } from '../../owner/commands.ts';
import type { OwnChat } from '../../owner/own-chat.ts';
import type { ChatCommand } from '../../owner/read-command.ts';
import type { Accepted } from './inbox-store.ts';
import { questionOf } from './keep-message.ts';
import { writeReceipt } from './receipts.ts';

/** Runs an owner's slash command at most once. A refusal becomes the reply, since the owner can act on it. */
export async function runOwnerCommand(
  context: Context,
  own: OwnChat,
  command: ChatCommand,
  message: Accepted,
): Promise<string> {
  const { paths, secrets } = context.settings;
  // Should this process be killed, a retry or a replay finds this reply and does not run the command again.
  const cutOff = `/${command.name} was cut off, and may or may not have been done. See /status.`;
  await writeReceipt(paths.cache, message.chat, message.requestId, { digest: message.digest, reply: cutOff });
  const reply = await runChatCommand(context, own, command, questionOf(message)).catch(
    (error) => `${error instanceof Refusal ? 'Not done' : 'That failed'}: ${explainInFull(error)}`,
  );
  return masked(reply, secrets);
}
