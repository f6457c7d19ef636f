import type { ToolAccess } from '../../agents/tools/tool.ts';
import type { Context } from '../../base/context.ts';
import { withDeadline } from '../../base/deadline.ts';
import { explainInFull } from '../../base/refusal.ts';
import { answerScreened } from '../../chats/answer/answer-message.ts';
import { watchPause } from '../../chats/pause.ts';
import { recordActivity } from '../../heartbeat/record-activity.ts';
import { ownChatOf } from '../../owner/own-chat.ts';
import { readCommand } from '../../owner/read-command.ts';
import { mendRuns } from '../../runs/ending/mend-runs.ts';
import { webhookSettings } from '../webhook-settings.ts';
import type { Inbox } from './inbox.ts';
import type { Accepted } from './inbox-store.ts';
import { keepMessage, keepUnanswered, questionOf } from './keep-message.ts';
import { type Caller, NO_REPLY_WANTED, type Resolution } from './settle.ts';

const PAUSED = 'the chat is paused';
const PAUSE_POLL_MS = 200;

/** Pausing the chat aborts the engine, so that the messages queued behind this one reach the person at once. */
function askAgent(
  context: Context,
  inbox: Inbox,
  message: Accepted,
  wasPaused: () => boolean,
  tools?: ToolAccess,
): Promise<Resolution> {
  const { timeout } = webhookSettings(context.settings);
  return withDeadline({ late: undefined, signal: inbox.signal }, async ({ signal, abort }) => {
    let paused = false;
    const stillWanted = (): boolean => {
      paused ||= wasPaused();
      return !paused;
    };
    const poll = setInterval(() => stillWanted() || abort(new Error(PAUSED)), PAUSE_POLL_MS);
    const how = {
      timeout,
      patience: timeout,
      signal,
      tools,
      keepWithoutEngine: true,
      job: `${message.job}.${message.deliveryId}`,
    };
    // Called just before the reply is stored. A pause after that is too late to stop it.
    const finalCheck = (): boolean => {
      clearInterval(poll);
      return stillWanted();
    };
    try {
      const answer = await answerScreened(context, { ...questionOf(message), ...how, stillWanted: finalCheck });
      if (!paused) return { answer };
    } catch (error) {
      if (!paused) throw error;
    } finally {
      clearInterval(poll);
    }
    await keepUnanswered(context, message, 'the chat was paused before the answer was ready');
    return { unasked: PAUSED };
  });
}

/** Decides who answers a message, if anyone. Unless it is an owner's command, the message is stored. */
async function route(
  context: Context,
  inbox: Inbox,
  message: Accepted,
  caller: Caller,
  wasPaused: () => boolean,
): Promise<Resolution> {
  await recordActivity(context, `webhook.${message.chat.channel}`, 'webhook');
  const own = ownChatOf(context, questionOf(message));
  const command = own && readCommand(message.text);
  // A pause silences only the agent. The owner must still be able to approve and stop what is at work.
  const unasked = message.wantsReply === false ? NO_REPLY_WANTED : !command && wasPaused() && PAUSED;
  if (unasked) {
    await keepMessage(context, message);
    return { unasked };
  }
  const overLimit = caller.bridge && inbox.allowance.spend(context, message.chat);
  if (overLimit) {
    await keepUnanswered(context, message, overLimit.message);
    return { overLimit };
  }
  await mendRuns(context);
  if (own && command) {
    const reply = await (await import('./owner-command.ts')).runOwnerCommand(context, own, command, message);
    return { answer: { ok: true, reply, silent: false } };
  }
  const tools = own && {
    allow: [],
    ownOnly: true,
    own: (await import('../../owner/tools.ts')).ownerTools(context, own),
  };
  return inbox.queue.inSlot(() => askAgent(context, inbox, message, wasPaused, tools));
}

/** Starts watching for a pause, and returns the function to call when the message's turn comes. That never throws. */
export function prepareResponse(
  context: Context,
  inbox: Inbox,
  message: Accepted,
  caller: Caller,
): () => Promise<Resolution> {
  const wasPaused = watchPause(context, message.chat);
  return () =>
    route(context, inbox, message, caller, wasPaused).catch(async (cause): Promise<Resolution> => {
      const error = explainInFull(cause);
      // If the chat cannot be written, the log still gets the whole text.
      await keepUnanswered(context, message, error).catch(() => {});
      return { answer: { ok: false, error, exitCode: 1 } };
    });
}
