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
import { type Asker, NO_REPLY_WANTED, type Response } from './settle.ts';

const PAUSED = 'the chat is paused';
const PAUSE_LOOK_MS = 200;

/** A pause ends the engine's work, which frees the chat's line for the messages that the person is to see. */
function askAgent(
  context: Context,
  inbox: Inbox,
  message: Accepted,
  wasPaused: () => boolean,
  tools?: ToolAccess,
): Promise<Response> {
  const { timeout } = webhookSettings(context.settings);
  return withDeadline({ late: undefined, signal: inbox.signal }, async ({ signal, abort }) => {
    let paused = false;
    const stillWanted = (): boolean => {
      paused ||= wasPaused();
      return !paused;
    };
    const looks = setInterval(() => stillWanted() || abort(new Error(PAUSED)), PAUSE_LOOK_MS);
    const how = {
      timeout,
      patience: timeout,
      signal,
      tools,
      keepWithoutEngine: true,
      job: `${message.job}.${message.deliveryId}`,
    };
    // Once the reply is being stored, a pause comes too late to call it back.
    const lastLook = (): boolean => {
      clearInterval(looks);
      return stillWanted();
    };
    try {
      const answer = await answerScreened(context, { ...questionOf(message), ...how, stillWanted: lastLook });
      if (!paused) return { answer };
    } catch (error) {
      if (!paused) throw error;
    } finally {
      clearInterval(looks);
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
  asker: Asker,
  wasPaused: () => boolean,
): Promise<Response> {
  await recordActivity(context, `webhook.${message.chat.channel}`, 'webhook');
  const unasked = message.wantsReply === false ? NO_REPLY_WANTED : wasPaused() && PAUSED;
  if (unasked) {
    await keepMessage(context, message);
    return { unasked };
  }
  const overLimit = asker.bridge && inbox.allowance.spend(context, message.chat);
  if (overLimit) {
    await keepUnanswered(context, message, overLimit.message);
    return { overLimit };
  }
  await mendRuns(context);
  const own = ownChatOf(context, questionOf(message));
  const command = own && readCommand(message.text);
  if (own && command) {
    const reply = await (await import('./obey.ts')).obey(context, own, command, message);
    return { answer: { ok: true, reply, silent: false } };
  }
  const tools = own && {
    allow: [],
    ownOnly: true,
    own: (await import('../../owner/tools.ts')).ownerTools(context, own),
  };
  return inbox.queue.inSlot(() => askAgent(context, inbox, message, wasPaused, tools));
}

/** Gives the function that responds once the message's turn has come. A pause counts from now. It never throws. */
export function respond(context: Context, inbox: Inbox, message: Accepted, asker: Asker): () => Promise<Response> {
  const wasPaused = watchPause(context, message.chat);
  return () =>
    route(context, inbox, message, asker, wasPaused).catch(async (cause): Promise<Response> => {
      const error = explainInFull(cause);
      // If the chat cannot be written, the log still gets the whole text.
      await keepUnanswered(context, message, error).catch(() => {});
      return { answer: { ok: false, error, exitCode: 1 } };
    });
}
