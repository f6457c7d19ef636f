import { Refusal } from '../base/refusal.ts';
import type { Settings } from '../base/settings/settings.ts';

export interface ChatName {
  readonly channel: string;
  readonly chatId: string;
}

/** Who writes in a chat: the person at the terminal, the person through a bridge, or anybody. */
export type Standing = 'cli' | 'owner' | 'guest';

/** Ids may hold spaces and colons, so a space ends an entry only where a channel's name follows. */
const BETWEEN_ENTRIES = /[,;\n]|(?<![:\s])\s+(?=[a-z][\w-]*:)/i;
const WRAPPING = /^[\s"'[]+|[\s"'\]]+$/g;

/** Parses `channel:id`. The channel is case-insensitive, and the id is not. */
export function readChatName(text: string): ChatName | undefined {
  const [, channel = '', chatId = ''] = /^([^:]*):(.*)$/s.exec(text) ?? [];
  const name = { channel: channel.trim().toLowerCase(), chatId: chatId.trim() };
  return name.channel && name.chatId ? name : undefined;
}

export function ownerChats({ variables }: Settings): ChatName[] {
  const entries = (variables.text('OWNER_CHATS') ?? '').split(BETWEEN_ENTRIES);
  return entries.flatMap((written) => {
    const entry = written.replace(WRAPPING, '');
    if (entry === '') return [];
    const name = readChatName(entry);
    if (name && !entry.includes('*')) return [name];
    const hint = 'Name each chat in full, like OWNER_CHATS=telegram:100,slack:U1.';
    throw new Refusal('invalid', `OWNER_CHATS has "${entry}", which is not one chat`, hint);
  });
}

/** Compares real ids. Python Arka's key is `____` for both `Анна` and `Иван`, so one could pass for the other. */
export function chatStanding(settings: Settings, chat: ChatName): Standing {
  const channel = chat.channel.trim().toLowerCase();
  if (channel === 'cli') return 'cli';
  const isOwn = ownerChats(settings).some((own) => own.channel === channel && own.chatId === chat.chatId.trim());
  return isOwn ? 'owner' : 'guest';
}
