import type { ChatConcern } from '../../../app/overview/chat-concerns.ts';
import type { Concern } from '../../../app/overview/concerns.ts';
import type { Overview } from '../../../app/overview/overview.ts';
import { plural } from '../../../base/text.ts';
import { localStamp } from '../../../base/time.ts';
import { mayHaveGoneOut, type Outgoing, outgoingChat, outgoingId } from '../../../chats/outbox/outgoing.ts';
import { dropOutgoing, sendAgain } from '../../../chats/outbox/stuck-messages.ts';
import { keyOf } from '../../../chats/outbox/turn-states.ts';
import type { StoredTurn, Turn } from '../../../chats/turn.ts';
import { confirmForSelected } from '../../actions/dialogs.ts';
import { refreshed } from '../../actions/services.ts';
import { type Page, type PageLook, plainPage } from '../../pages/page.ts';
import type { Reading } from '../../pane.ts';
import type { Link } from '../../situation.ts';
import type { Store } from '../../store/store.ts';
import { chatName, facts, safeLine } from '../../text/format.ts';
import { wrap } from '../../text/width.ts';
import { listedChat, toChat } from '../sessions/list.ts';
import { transcriptPage } from '../sessions/page.ts';
import { queuedWords } from '../sessions/take-over.ts';
import { readTranscript, type Transcript } from '../sessions/transcript.ts';
import { indented } from '../sessions/turn-blocks.ts';
import { deliveryChat } from '../webhook/list.ts';
import { webhookPage } from '../webhook/page.ts';
import { bridgeLine } from '../webhook/server.ts';

// The entries of Needs you that are about a bot's chats.

type Of<Kind> = Extract<ChatConcern, { kind: Kind }>;

export function readPausedChat(overview: Overview, { chat }: Of<'paused'>, reading: Reading): Transcript | undefined {
  const listed = listedChat(overview, chat);
  return listed && readTranscript(listed, overview, reading);
}

export function pausedPage({ chat }: Of<'paused'>, transcript: Transcript | undefined, look: PageLook): Page {
  if (transcript) return transcriptPage(transcript, undefined, look, 'fix');
  return plainPage(chatName(chat), look.width, [
    `It is paused, and has no turns. ${look.key('pause', 'unpauses it.')}`,
  ]);
}

export function unsentPage({ message, why }: Of<'unsent'>, look: PageLook): Page {
  const { theme, width, key } = look;
  const page = plainPage(`Outgoing ${safeLine(message.id)}`, width, [
    `${theme.bad('✗ failed')}  ${mayHaveGoneOut(message) ? 'It may have reached the chat.' : 'It was not sent.'}`,
    key('fix', `sends it again, and ${key('drop', 'drops it.')}`),
    '',
    facts(theme, width, [
      ['Why', safeLine(why)],
      ['Chat', chatName(outgoingChat(message))],
      ['Queued', localStamp(message.ts, ' ')],
      ['Bridge', bridgeLine(message.channel.toLowerCase(), look)],
    ]),
    '',
    theme.bold('Message'),
  ]);
  return { ...page, blocks: [...page.blocks, ...indented('text', message.text, 'plain', look)] };
}

export function refusedPage({ delivery, count }: Of<'refused'>, look: PageLook): Page {
  const words = `${plural(count, 'message')} from ${deliveryChat(delivery)} refused for this reason. The latest:`;
  return { ...webhookPage(delivery, look), head: [...wrap(look.theme.bold(words), look.width), ''] };
}

export function linkToChatOf(overview: Overview, concern: Concern): Link | undefined {
  if (concern.kind !== 'paused' && concern.kind !== 'unsent') return undefined;
  const chat = concern.kind === 'paused' ? concern.chat : outgoingChat(concern.message);
  const link = toChat(overview, chat);
  if (!link || concern.kind === 'paused') return link;
  return { ...link, turn: (turn: Turn) => outgoingId(chat, keyOf(turn as StoredTurn)) === concern.message.id };
}

export async function resend(store: Store, message: Outgoing): Promise<string> {
  await sendAgain(store.context, message.id);
  return queuedWords(store, outgoingChat(message));
}

export function drop(store: Store, message: Outgoing): void {
  const label = chatName(outgoingChat(message));
  confirmForSelected(store, `Drop the message to ${label}? Its turn stays in the chat.`, async () => {
    await dropOutgoing(store.context, message.id);
    return refreshed(store, `Dropped the message to ${label}`);
  });
}
