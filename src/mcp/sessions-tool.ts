import { deleteSession } from '../app/delete-session.ts';
import { keptAsideNote } from '../base/files/damage.ts';
import { firstChars, plural } from '../base/text.ts';
import type { Chat } from '../chats/chat.ts';
import { CONTEXT_CHARS } from '../chats/chat-context.ts';
import { listSessions, sessionRow, sessionStatus } from '../chats/list-sessions.ts';
import { pushTurn } from '../chats/push-turn.ts';
import { readContext } from '../chats/read-session.ts';
import { gatherHits, searchSessions } from '../chats/search/search-sessions.ts';
import { isSilence, SILENCE_TOKENS } from '../chats/silence.ts';
import { sessionMarkdown } from '../chats/transcript/session-markdown.ts';
import { readTranscript, readWholeTranscript } from '../chats/transcript/transcript.ts';
import { roleOf } from '../chats/turn.ts';
import { restoreSession } from '../chats/upkeep/deleted-chats.ts';
import { resetSession, undoReset } from '../chats/upkeep/reset-session.ts';
import { setSession } from '../chats/upkeep/set-session.ts';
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

/** A result goes into a model's context, and clients drop the connection at a message of some megabytes. */
const MOST_EXPORTED = 2000;
const MOST_MATCHES = 50;

const fields = {
  channel: textField('Such as cli, telegram or slack. Needed by every action on one chat'),
  chat_id: idField('The chat within the channel (default "default")'),
  text: textField('push: the turn. silence_check: the reply to check. search: the words to find'),
  role: textField('push: user (default), assistant or system'),
  title: textField('push, set: a title for the chat'),
  limit: numberField(
    'list, search: chats (default 20, at most 200). resume: turns (default 12, at most 100). export: turns (at most 2000)',
  ),
  limit_chars: numberField('context: about how many characters (default 3000, at least 200)'),
  all: flagField('resume: look past resets too'),
  skip: numberField('resume, export: leave out this many of the newest turns, to page back through the whole history'),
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
  resume(call): unknown {
    const { all, skip, limit } = call.args;
    const [chat, count] = [chatIn(call), limitOf(limit, 12, 100)];
    if (!all && skip === undefined) return readTranscript(call.context, chat, count);
    return readWholeTranscript(call.context, chat, count, skip);
  },
  silence_check: ({ args: { text = '' } }) => ({ silent: isSilence(text), text, tokens: SILENCE_TOKENS }),
  async push(call): Promise<string> {
    const [chat, text] = [chatIn(call), call.need('text')];
    const role = roleOf(call.args.role?.trim() || 'user');
    const { keptAside } = await pushTurn(call.context, { chat, role, text, title: call.args.title });
    call.note(keptAsideNote(keptAside));
    return `Session turn stored: ${firstChars(text, 200)}`;
  },
  async set(call): Promise<string> {
    const { key, title } = await setSession(call.context, chatIn(call), { title: call.need('title') });
    return `Titled ${key}: ${title}`;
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
  delete: async (call) => `Deleted ${await deleteSession(call.context, chatIn(call), { restorable: true })}`,
  async restore(call): Promise<string> {
    const { key, turns } = await restoreSession(call.context, chatIn(call));
    return `Restored ${plural(turns, 'turn')} to ${key}`;
  },
  async search({ context, args, need, note }): Promise<unknown> {
    const limit = limitOf(args.limit, 20, 200);
    const found = searchSessions(context, need('text'), { onDamage: (damage) => note(damageNote([damage])) });
    const { chats, cut } = await gatherHits(found, limit);
    note(cut && `Showing the first ${plural(limit, 'chat')}.`);
    return chats.map((chat) => {
      const { key, matches } = chat;
      note(matches.length > MOST_MATCHES && `Showing the newest ${MOST_MATCHES} of ${matches.length} hits in ${key}.`);
      return { ...chat, matches: matches.slice(-MOST_MATCHES) };
    });
  },
  export(call): unknown {
    const { limit, skip = 0, json } = call.args;
    const transcript = readWholeTranscript(
      call.context,
      chatIn(call),
      limitOf(limit, MOST_EXPORTED, MOST_EXPORTED),
      skip,
    );
    const given = Math.max(0, Math.ceil(skip)) + transcript.turns.length;
    const left = transcript.turn_count - given;
    call.note(left > 0 && `For the ${plural(left, 'turn')} before these, export again with skip ${given}.`);
    return json ? transcript : sessionMarkdown(transcript);
  },
};

export const sessionsTool: McpTool = {
  name: 'arka_sessions',
  description:
    'Conversations, one for each channel and chat. resume gives the last turns, context what an agent is told, and ' +
    'silence_check whether a reply means "send nothing". undo takes back a reset, and restore a delete (for a week).',
  reads: ['list', 'status', 'context', 'resume', 'silence_check', 'search', 'export'],
  fields,
  actions,
};
