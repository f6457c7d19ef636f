import { chooseEngine } from '../../agents/engines/choose-engine.ts';
import type { Context } from '../../base/context.ts';
import { launchDetached } from '../../base/processes/launch.ts';
import { Refusal } from '../../base/refusal.ts';
import type { Chat } from '../chat.ts';
import { screenQuestion } from './answer-message.ts';

/** Has a process of its own answer a message, so that the reply is stored even if the caller quits. */
export async function answerInBackground(context: Context, chat: Chat, text: string): Promise<void> {
  if (!context.settings.sessions.enabled) {
    throw new Refusal('disabled', 'sessions disabled', 'Set MESSAGE_SESSIONS=1, or use `arka ask`.');
  }
  screenQuestion(context, { chat, text });
  await chooseEngine(context.settings, 'answer');
  const timeout = context.settings.subagents.timeout;
  const args = ['ask', `--channel=${chat.channel}`, `--chat-id=${chat.chatId}`, `--timeout=${timeout}`, '-'];
  const { stdin } = await launchDetached(context, args);
  // The command drops one final newline from its input.
  await new Promise((resolve) => stdin?.end(`${text}\n`, () => resolve(undefined)));
}
