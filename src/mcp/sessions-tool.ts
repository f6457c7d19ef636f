import { deleteSession } from '../app/delete-session.ts';
import { firstChars, plural } from '../base/text.ts';
import type { Chat } from '../chats/chat.ts';
import { CONTEXT_CHARS } from '../chats/chat-context.ts';
import { listSessions, sessionRow, sessionStatus } from '../chats/list-sessions.ts';
import { pushTurn } from '../chats/push-turn.ts';
import { readContext, readTranscript } from '../chats/read-session.ts';
import { resetSession, undoReset } from '../chats/reset-session.ts';
import { searchSessions } from '../chats/search-sessions.ts';
import { ROLES } from '../chats/session.ts';
import { sessionMarkdown } from '../chats/session-markdown.ts';
import { isSilence, SILENCE_TOKENS } from '../chats/silence.ts';
import {
  type ArgsOf,
  chatFrom,
  damageNote,
  flagField,
  type Handler,
  idField,
  limitOf,
  type McpCall,
  type McpTool,
  numberField,
  textField,
} from './tool.ts';

const fields = {
  channel: textField('Such as cli, telegram or slack. Needed by every action on one chat'),
  chat_id: idField('The chat within the channel (default "default")'),
  text: textField('push: the turn. silence_check: the reply to check. search: the words to find'),
  role: textField('push: user (default), assistant or system'),
  title: textField('push: a title for the chat'),
  limit: numberField('list, search: chats (default 20, at most 200). resume: turns (default 12, at most 100)'),
  limit_chars: numberField('context: about how many characters (default 3000, at least 200)'),
  json: flagField('export: JSON in place of Markdown'),
};

type Args = ArgsOf<typeof fields>;

const chatIn = ({ need, args }: McpCall<Args>): Chat => chatFrom(need('channel'), args.chat_id);

const actions: Record<string, Handler<Args>> = {
  list({ context, args, note }): unknown {
    const { items, damaged } = listSessions(context, limitOf(args.limit, 20, 200));
    note(damageNote(damaged));
    return items.map(sessionRow);
  },
  status: (call) => sessionStatus(call.context, call.args.channel?.trim() ? chatIn(call) : undefined),
  context: (call) =>
    readContext(call.context, chatIn(call), Math.max(200, call.args.limit_chars || CONTEXT_CHARS)).text ||
    '(no session context)',
  resume: (call) => readTranscript(call.context, chatIn(call), limitOf(call.args.limit, 12, 100)),
  silence_check: ({ args: { text = '' } }) => ({ silent: isSilence(text), text, tokens: SILENCE_TOKENS }),
  async push(call): Promise<string> {
    const [chat, text] = [chatIn(call), call.need('text')];
    const role = ROLES.find((each) => each === call.args.role?.trim().toLowerCase()) ?? 'user';
    const { keptAside } = await pushTurn(call.context, { chat, role, text, title: call.args.title });
    call.note(keptAside && `The file that was there is damaged. It is kept as ${keptAside}`);
    return `Session turn stored: ${firstChars(text, 200)}`;
  },
  async reset(call): Promise<string> {
    const chat = chatIn(call);
    await resetSession(call.context, chat);
    return `Session reset: ${chat.channel}:${chat.chatId}`;
  },
  async undo(call): Promise<string> {
    const { key, turns } = await undoReset(call.context, chatIn(call));
    return `Restored ${plural(turns, 'turn')} to ${key}`;
  },
  delete: async (call) => `Deleted ${await deleteSession(call.context, chatIn(call))}`,
  async search({ context, args, need, note }): Promise<unknown> {
    const limit = limitOf(args.limit, 20, 200);
    const hits = [];
    const found = searchSessions(context, need('text'), { onDamage: (damage) => note(damageNote([damage])) });
    for await (const { key, chat, matches } of found) {
      if (hits.length === limit) {
        note(`Showing the first ${plural(limit, 'chat')}.`);
        break;
      }
      hits.push({ key, channel: chat.channel, chat_id: chat.chatId, matches });
    }
    return hits;
  },
  export(call): unknown {
    const transcript = readTranscript(call.context, chatIn(call), Number.POSITIVE_INFINITY);
    return call.args.json ? transcript : sessionMarkdown(transcript);
  },
};

export const sessionsTool: McpTool = {
  name: 'arka_sessions',
  description:
    'Conversations, one for each channel and chat. resume gives the last turns, context what an agent would be ' +
    'told, and silence_check whether a reply means "send nothing". undo takes back the last reset; delete is for good.',
  fields,
  actions,
};
