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

export async function pushTurn(context: Context, { chat, role, text, title }: Push): Promise<TurnWrite> {
  if (!context.settings.sessions.enabled) {
    throw new Refusal('disabled', 'sessions disabled', 'Set MESSAGE_SESSIONS=1 to store turns.');
  }
  admitTurn(context, text, 'prompt');
  const newTitle = firstChars(oneLine(masked(title ?? '', context.settings.secrets)), TITLE_CHARS);
  // The title and the chat's name head every context, so they reach the model too.
  screenText(context, `${newTitle}\n${chat.channel} / ${chat.chatId}`);
  return storeTurn(context, chat, { role, text }, (session) => ({ ...session, title: newTitle || session.title }));
}
