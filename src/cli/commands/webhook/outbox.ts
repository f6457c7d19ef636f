import { Refusal } from '../../../base/refusal.ts';
import { firstChars, oneLine, plural } from '../../../base/text.ts';
import { localStamp } from '../../../base/time.ts';
import type { WaitingMessage } from '../../../chats/outbox/list-outbox.ts';
import type { Call } from '../../call.ts';
import { type Command, type Exit, JSON_OPTION } from '../../command.ts';
import { print, printJson, warn, warnDamaged } from '../../output.ts';

const PREVIEW_CHARS = 60;

function lineOf({ ts, id, state, channel, chat_id, text, error }: WaitingMessage): string {
  const about = [`${channel}:${chat_id}`, firstChars(text, PREVIEW_CHARS), error && `(${error})`];
  return [localStamp(ts, ' '), id, state, ...about.flatMap((part) => (part ? oneLine(part) : []))].join('  ');
}

/** The channel whose messages are all meant, or undefined for the one that ID names. */
function wholeChannel(call: Call): string | undefined {
  const channel = call.option('channel');
  if ((channel === undefined) !== (call.optionalArg('ID') === undefined)) return channel;
  throw new Refusal('usage', 'give either ID or --channel', '`arka webhook outbox` lists the ids.');
}

export const OUTBOX_COMMANDS: Command[] = [
  {
    name: 'outbox',
    summary: 'List what waits to be sent, and when each bridge last fetched',
    options: JSON_OPTION,
    examples: ['arka webhook outbox'],
    async run(call): Promise<Exit> {
      const { listOutbox } = await import('../../../chats/outbox/list-outbox.ts');
      const { messages: rows, bridges, damaged } = listOutbox(call.context);
      warnDamaged(damaged);
      if (call.has('json')) return printJson({ messages: rows, bridges });
      print(
        rows.length === 0 && 'Nothing waits to be sent.',
        rows.map(lineOf),
        bridges.length === 0 && 'No bridge has fetched yet.',
        bridges.map(
          ({ channel, fetched }) => `The ${oneLine(channel)} bridge last fetched at ${localStamp(fetched, ' ')}.`,
        ),
      );
      warn(rows.some(({ error }) => error) && 'For one that failed: arka webhook resend ID, or arka webhook drop ID');
    },
  },
  {
    name: 'resend',
    summary: 'Queue again a message that could not be sent',
    args: ['[ID]'],
    options: { channel: { value: 'CHANNEL', help: "All of this channel's messages that failed" } },
    examples: ['arka webhook resend 7c1e52a9', 'arka webhook resend --channel telegram'],
    personOnly: true,
    async run(call): Promise<Exit> {
      const channel = wholeChannel(call);
      const { sendAgain, sendAllAgain } = await import('../../../chats/outbox/stuck-messages.ts');
      if (channel !== undefined)
        return print(`Queued ${plural(await sendAllAgain(call.context, channel), 'message')} again.`);
      print(`Queued ${(await sendAgain(call.context, call.arg('ID'))).id} again.`);
    },
  },
  {
    name: 'drop',
    summary: 'Take a message out of the outbox unsent',
    args: ['[ID]'],
    options: { channel: { value: 'CHANNEL', help: "All of this channel's messages, queued or failed" } },
    examples: ['arka webhook drop 7c1e52a9', 'arka webhook drop --channel slack'],
    personOnly: true,
    async run(call): Promise<Exit> {
      const channel = wholeChannel(call);
      const { dropAllOutgoing, dropOutgoing } = await import('../../../chats/outbox/stuck-messages.ts');
      if (channel !== undefined)
        return print(`Dropped ${plural(await dropAllOutgoing(call.context, channel), 'message')}.`);
      print(`Dropped ${(await dropOutgoing(call.context, call.arg('ID'))).id}. Its turn stays in the chat.`);
    },
  },
];
