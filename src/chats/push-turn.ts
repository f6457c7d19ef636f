import type { Context } from '../base/context.ts';
import { Refusal } from '../base/refusal.ts';
import { masked } from '../base/secrets.ts';
import { firstChars, oneLine } from '../base/text.ts';
import { admitTurn, screenText } from '../gates/screen-text.ts';
import type { Chat } from './chat.ts';
import { storeTurn, type TurnWrite } from './store-turn.ts';
import type { Role } from './turn.ts';

const TITLE_CHARS = 120;

export interface Push {
  chat: Chat;
  role: Role;
  text: string;
  title?: string;
}

/** A title as it is stored. It and the chat's name appear in prompts, so both go through the gate. */
export function admitTitle(context: Context, chat: Chat, title = ''): string {
  const stored = firstChars(oneLine(masked(title, context.settings.secrets)), TITLE_CHARS);
  screenText(context, `${stored}\n${chat.channel} / ${chat.chatId}`);
  return stored;
}

export async function pushTurn(context: Context, { chat, role, text, title }: Push): Promise<TurnWrite> {
  if (!context.settings.sessions.enabled) {
    throw new Refusal('disabled', 'sessions disabled', 'Set MESSAGE_SESSIONS=1 to store turns.');
  }
  admitTurn(context, text, 'prompt');
  const newTitle = admitTitle(context, chat, title);
  return storeTurn(context, chat, { role, text }, (session) => ({ ...session, title: newTitle || session.title }));
}
