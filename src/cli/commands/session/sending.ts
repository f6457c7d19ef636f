import { Refusal } from '../../../base/refusal.ts';
import { type Chat, chatLabel } from '../../../chats/chat.ts';
import { readSession } from '../../../chats/read-session.ts';
import type { Call } from '../../call.ts';
import { type Command, type Exit, JSON_OPTION } from '../../command.ts';
import { textOrStdin } from '../../input.ts';
import { print, printJson, warn } from '../../output.ts';
import { CHAT, chatIn, pointToNamesake } from './chat-arguments.ts';

const isUnknown = (call: Call, chat: Chat): boolean => readSession(call.context, chat).history.turns === 0;

async function send(call: Call, chat: Chat): Promise<string> {
  // Lists show CHANNEL:CHAT_ID. Typed like that, it would make the text's first word the id of a new chat.
  if (chat.channel.includes(':') && isUnknown(call, chat)) {
    throw new Refusal(
      'usage',
      `"${chat.channel}" is not a channel`,
      'Put a space between the channel and the chat id.',
    );
  }
  const { sendAsPerson, sendStoredTurn } = await import('../../../chats/outbox/send-turn.ts');
  const [text, turnId] = [call.optionalArg('TEXT'), call.option('turn')];
  if (text !== undefined && turnId === undefined) return sendAsPerson(call.context, chat, await textOrStdin(text));
  if (text === undefined && turnId !== undefined) return sendStoredTurn(call.context, chat, turnId);
  throw new Refusal('usage', 'give either TEXT or --turn', 'See `arka session send --help`.');
}

async function changePause(call: Call, paused: boolean): Promise<Exit> {
  const { setPaused } = await import('../../../chats/pause.ts');
  const label = chatLabel(chatIn(call));
  const changed = await setPaused(call.context, chatIn(call), paused);
  if (!changed) return print(`${label} is ${paused ? 'already' : 'not'} paused.`);
  print(paused ? `Paused ${label}. What arrives is stored, and not answered.` : `Unpaused ${label}.`);
  if (!paused || !isUnknown(call, chatIn(call))) return;
  warn('Nobody has written in a chat of this name yet. `arka session list` shows the chats.');
  pointToNamesake(call);
}

export const SENDING_COMMANDS: Command[] = [
  {
    name: 'send',
    summary: "Queue your own words for the chat's bridge, or a turn that the chat has",
    args: [...CHAT, '[TEXT...]'],
    options: {
      turn: { value: 'TURN_ID', help: "Send this turn, such as a sub-agent's private result" },
      ...JSON_OPTION,
    },
    examples: ['arka session send telegram 987654321 "Your bike is ready."'],
    personOnly: true,
    async run(call): Promise<Exit> {
      const chat = chatIn(call);
      const id = await send(call, chat);
      if (call.has('json')) printJson({ id, state: 'queued' });
      else print(`Queued ${id} for ${chatLabel(chat)}`);
      const { isBridgeAway } = await import('../../../chats/outbox/bridges.ts');
      warn(
        isBridgeAway(call.context, chat.channel) && 'No bridge is fetching this channel. See `arka webhook outbox`.',
      );
    },
  },
  {
    name: 'pause',
    summary: 'Take a chat over: the webhook stores its messages and answers none',
    args: CHAT,
    examples: ['arka session pause telegram 987654321'],
    run: (call) => changePause(call, true),
  },
  {
    name: 'unpause',
    summary: 'Let the agent answer a paused chat again',
    args: CHAT,
    examples: ['arka session unpause telegram 987654321'],
    personOnly: true,
    run: (call) => changePause(call, false),
  },
];
