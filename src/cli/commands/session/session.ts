import { keptAsideNote } from '../../../base/files/damage.ts';
import { isRefusal } from '../../../base/refusal.ts';
import { plural } from '../../../base/text.ts';
import { localStamp } from '../../../base/time.ts';
import { chatLabel } from '../../../chats/chat.ts';
import { isTurn } from '../../../chats/history/entries.ts';
import type { Moment } from '../../../chats/history/timeline.ts';
import { listSessions, sessionRow, sessionStatus } from '../../../chats/list-sessions.ts';
import { pushTurn } from '../../../chats/push-turn.ts';
import { readContext } from '../../../chats/read-session.ts';
import { type SessionSummary, sessionChat } from '../../../chats/session.ts';
import { standsIn, turnLine } from '../../../chats/speakers.ts';
import { momentsOf, readTranscript, readWholeTranscript } from '../../../chats/transcript/transcript.ts';
import { roleOf } from '../../../chats/turn.ts';
import { createSession } from '../../../chats/upkeep/create-session.ts';
import { resetSession, undoReset } from '../../../chats/upkeep/reset-session.ts';
import { type Exit, type Group, JSON_OPTION, LIST_OPTIONS } from '../../command.ts';
import { textOrStdin } from '../../input.ts';
import { print, printJson, stdout, warn, warnDamaged, warnIfCut } from '../../output.ts';
import { CHAT, chatIn, nameOf, pointToNamesake } from './chat-arguments.ts';
import { SENDING_COMMANDS } from './sending.ts';
import { UPKEEP_COMMANDS } from './upkeep.ts';
import { WHOLE_HISTORY_COMMANDS } from './whole-history.ts';

/** A pipe gets Python Arka's count, which stops at the window's size. */
const countOf = ({ current, turns }: SessionSummary): number => (stdout.isTerminal ? current : turns);

const titled = (name: string, title: string): string => (title ? `${name} — ${title}` : name);

function momentLine(moment: Moment, channel: string): string {
  if (!isTurn(moment)) return `[${localStamp(moment.ts)}] --- reset (${moment.reason}) ---`;
  // A pipe gets Python Arka's line, which does not tell the person from a sender.
  const marks = [stdout.isTerminal && standsIn(moment, channel) && 'you', moment.outbox].filter(Boolean).join(', ');
  return `[${moment.when ?? ''}] ${marks && `(${marks}) `}${turnLine(moment)}`;
}

export const session: Group = {
  fallback: 'list',
  commands: [
    {
      name: 'push',
      summary: 'Add a turn to a chat; - as the text reads it from stdin',
      args: [...CHAT, 'ROLE', 'TEXT...'],
      options: { title: { value: 'TITLE', help: 'Give the chat a title' } },
      examples: [
        'arka session push telegram 987654321 user "Is staging green?"',
        'git diff | arka session push cli review user -',
      ],
      refusalPrefix: 'Push blocked: ',
      async run(call): Promise<Exit> {
        const chat = chatIn(call);
        const role = roleOf(call.arg('ROLE'));
        const text = await textOrStdin(call.arg('TEXT'));
        const { session, keptAside } = await pushTurn(call.context, { chat, role, text, title: call.option('title') });
        warn(keptAsideNote(keptAside));
        print(`Pushed to ${nameOf(session.key, chat)}`);
        // A `~` suffix means that another chat already has this key, so a new one may be a mistake.
        if (session.turns.length === 1 && session.key.includes('~')) pointToNamesake(call);
      },
    },
    {
      name: 'create',
      summary: 'Start an empty chat; one that exists is left as it is',
      args: CHAT,
      examples: ['arka session create cli notes'],
      async run(call): Promise<Exit> {
        const isNew = await createSession(call.context, chatIn(call));
        print(`${isNew ? 'Started' : 'There already is a chat'} ${chatLabel(chatIn(call))}`);
      },
    },
    {
      name: 'context',
      aliases: ['ctx'],
      summary: 'Print what an agent would be told about a chat',
      args: CHAT,
      options: JSON_OPTION,
      examples: ['arka session context telegram 987654321'],
      run(call): Exit {
        const { text, turns } = readContext(call.context, chatIn(call));
        if (call.has('json')) return printJson({ context: text, turns });
        print(text || '(no session context)');
        if (!text && call.context.settings.sessions.enabled) pointToNamesake(call);
      },
    },
    {
      name: 'resume',
      aliases: ['show'],
      summary: "Print a chat's last 12 turns, or with --all its whole history",
      args: CHAT,
      options: LIST_OPTIONS,
      examples: ['arka session resume cli default --all'],
      async run(call): Promise<Exit> {
        const chat = chatIn(call);
        const read = call.has('all') ? readWholeTranscript : readTranscript;
        const stored = read(call.context, chat, call.limit(12));
        const { outgoingStates } = await import('../../../chats/outbox/turn-states.ts');
        const stateOf = outgoingStates(call.context, chat);
        const transcript = { ...stored, turns: stored.turns.map((turn) => ({ ...turn, outbox: stateOf(turn) })) };
        const { key, title, turns } = transcript;
        if (call.has('json')) printJson(transcript);
        else if (turns.length === 0) print(`No turns in session ${nameOf(key, chat)}.`);
        else
          print(
            `Session ${titled(nameOf(key, chat), title)}`,
            momentsOf(transcript).map((moment) => momentLine(moment, chat.channel)),
          );
        if (turns.length === 0) pointToNamesake(call);
        warnIfCut(turns.length, transcript.turn_count);
      },
    },
    {
      name: 'list',
      aliases: ['ls'],
      summary: 'List the 20 most recently active chats',
      options: LIST_OPTIONS,
      examples: ['arka session list --limit 50'],
      run(call): Exit {
        const { items, total, damaged } = listSessions(call.context, call.limit(20));
        if (call.has('json')) printJson(items.map(sessionRow));
        else
          print(
            items.length === 0 && 'No message sessions.',
            items.map((item) => `${titled(nameOf(item.key, item.chat), item.title)}  (${countOf(item)} turns)`),
          );
        warnDamaged(damaged);
        warnIfCut(items.length, total - damaged.length);
      },
    },
    {
      name: 'reset',
      aliases: ['new', 'clear'],
      summary: "Have a chat's agent start afresh; the old turns stay in its history",
      args: CHAT,
      examples: ['arka session reset telegram -1001234567890'],
      async run(call): Promise<Exit> {
        const { session, keptAside } = await resetSession(call.context, chatIn(call));
        warn(keptAsideNote(keptAside));
        print(`Reset ${nameOf(session.key, sessionChat(session))}`);
        if (session.history.turns === 0) pointToNamesake(call);
      },
    },
    {
      name: 'undo',
      summary: 'Take back the last reset; repeat it for earlier ones',
      args: CHAT,
      examples: ['arka session undo cli default'],
      async run(call): Promise<Exit> {
        const { key, turns } = await undoReset(call.context, chatIn(call));
        print(`Restored ${plural(turns, 'turn')} to ${nameOf(key, chatIn(call))}`);
      },
    },
    {
      name: 'delete',
      aliases: ['rm'],
      summary: 'Remove all trace of a chat, for good',
      args: CHAT,
      examples: ['arka session delete telegram 987654321'],
      personOnly: true,
      async run(call): Promise<Exit> {
        const { deleteSession } = await import('../../../app/delete-session.ts');
        const key = await deleteSession(call.context, chatIn(call)).catch((error) => {
          if (isRefusal(error, 'not_found')) pointToNamesake(call);
          throw error;
        });
        print(`Deleted ${nameOf(key, chatIn(call))}`);
        const { routinesSendingTo } = await import('../../../routines/routines-of-chat.ts');
        for (const { id } of routinesSendingTo(call.context, chatIn(call))) {
          warn(`Routine ${id} still sends to this chat. \`arka routines remove\` ends that.`);
        }
      },
    },
    ...UPKEEP_COMMANDS,
    {
      name: 'status',
      summary: 'Show where sessions are kept and how many there are',
      args: ['[CHANNEL]', '[CHAT_ID]'],
      options: JSON_OPTION,
      examples: ['arka session status cli default'],
      run(call): Exit {
        const status = sessionStatus(call.context, call.words.length > 0 ? chatIn(call) : undefined);
        if (call.has('json')) return printJson(status);
        print(
          `Message sessions: ${status.enabled ? 'on' : 'off'}`,
          `  Root: ${status.root}`,
          `  Stored sessions: ${status.sessions}`,
          `  Idle reset: ${status.idle_minutes} min (0 = never)`,
          status.session && `  Active: ${status.session.key} (${status.session.turns} turns)`,
        );
      },
    },
    ...WHOLE_HISTORY_COMMANDS,
    ...SENDING_COMMANDS,
  ],
};
