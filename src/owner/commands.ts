import type { Context } from '../base/context.ts';
import { readService } from '../base/processes/service-file.ts';
import { Refusal } from '../base/refusal.ts';
import { plural } from '../base/text.ts';
import { agentFor } from '../chats/answer/answer-message.ts';
import type { Question } from '../chats/answer/question.ts';
import { storeQuestion } from '../chats/answer/store-exchange.ts';
import { chatLabel } from '../chats/chat.ts';
import { isChatPaused } from '../chats/pause.ts';
import { storeTurn } from '../chats/store-turn.ts';
import { resetSession, undoReset } from '../chats/upkeep/reset-session.ts';
import { removeRoutine } from '../routines/change-routines.ts';
import { cancelSubagent } from '../runs/cancel-subagent.ts';
import { approve, deny } from './answer-request.ts';
import { openRuns, recentRuns, runLine, startRun } from './chat-runs.ts';
import type { OwnChat } from './own-chat.ts';
import type { ChatCommand } from './read-command.ts';
import { addReminder, pendingReminders, reminderLine, splitReminder } from './reminders.ts';

const SHORTEST_ID = 4;

interface Call {
  context: Context;
  own: OwnChat;
  question: Question;
  /** What follows the command's name. */
  rest: string;
}

interface Entry {
  args?: string;
  help: string;
  /** Store the command and its reply as turns, so that the model knows what was started. */
  isStored?: boolean;
  run(call: Call): Promise<string> | string;
}

async function status({ context, own: { chat }, question }: Call): Promise<string> {
  const agent = await agentFor(context, question).then(
    ({ name, label }) => (name ? `${name} (${label})` : label),
    (error: Error) => `nothing: ${error.message}`,
  );
  const runs = openRuns(context, chat);
  const isScheduled = readService(context.settings.paths.cache, 'scheduler').state === 'running';
  return [
    `${chatLabel(chat)} is answered by ${agent}.`,
    ...(isChatPaused(context, chat) ? ['It is paused, so only commands are answered.'] : []),
    ...(runs.length > 0 ? runs.map(runLine) : ['No sub-agent is at work.']),
    ...pendingReminders(context, chat).map(reminderLine),
    isScheduled ? 'The scheduler is on.' : 'The scheduler is off, so no routine or reminder will come.',
  ].join('\n');
}

async function stop({ context, own: { chat }, rest }: Call): Promise<string> {
  const id = rest.toLowerCase();
  const named = (each: { id: string }): boolean => id.length >= SHORTEST_ID && each.id.startsWith(id);
  const runs = openRuns(context, chat);
  const reminders = pendingReminders(context, chat);
  const [target, other] = [...runs, ...reminders].filter(named);
  if (!target || other) {
    const lines = [...runs.map(runLine), ...reminders.map(reminderLine)];
    if (lines.length === 0) throw new Refusal('not_found', 'this chat has nothing to stop');
    throw new Refusal('invalid', '/stop needs the id of one of these', `\n${lines.join('\n')}`);
  }
  if (runs.some(named)) return `Stopped sub-agent ${(await cancelSubagent(context, target.id)).id}.`;
  await removeRoutine(context, target.id);
  return `Removed reminder ${target.id}.`;
}

const COMMANDS: Record<ChatCommand['name'], Entry> = {
  help: {
    help: 'this list',
    run: () =>
      Object.entries(COMMANDS)
        .map(([name, { args, help }]) => `/${name}${args ? ` ${args}` : ''}: ${help}`)
        .join('\n'),
  },
  status: { help: 'who answers, what is at work, and reminders', run: status },
  new: {
    help: 'start afresh; nothing is erased',
    async run({ context, own }): Promise<string> {
      await resetSession(context, own.chat);
      return 'Starting afresh. /undo brings the conversation back.';
    },
  },
  undo: {
    help: 'take back /new',
    run: async ({ context, own }) => `Brought back ${plural((await undoReset(context, own.chat)).turns, 'turn')}.`,
  },
  spawn: {
    args: 'TASK',
    help: 'give a task to a sub-agent',
    isStored: true,
    run({ context, own, rest }): Promise<string> {
      if (rest === '') throw new Refusal('invalid', '/spawn needs a task', 'Write it like /spawn tidy my notes.');
      return startRun(context, own, rest, 'person');
    },
  },
  runs: {
    help: "this chat's sub-agents",
    run: ({ context, own }) => recentRuns(context, own.chat).map(runLine).join('\n') || 'No sub-agents yet.',
  },
  stop: { args: 'ID', help: 'end a sub-agent, or remove a reminder', run: stop },
  approve: {
    args: 'CODE',
    help: 'allow one request; alone, show those that wait',
    run: ({ context, own, rest }) => approve(context, own.chat, rest),
  },
  deny: {
    args: '[CODE] [REASON]',
    help: 'refuse a request',
    run: ({ context, own, rest }) => deny(context, own.chat, rest),
  },
  remind: {
    args: 'WHEN TEXT',
    help: 'such as /remind in 20m tea',
    isStored: true,
    async run({ context, own, rest }): Promise<string> {
      const { when, text } = await splitReminder(rest, context.now());
      return addReminder(context, own, when, text);
    },
  },
};

/** Runs a command that has passed the gate, with no model call, and gives the reply. */
export async function runChatCommand(
  context: Context,
  own: OwnChat,
  { name, rest }: ChatCommand,
  question: Question,
): Promise<string> {
  const { run, isStored } = COMMANDS[name];
  const text = await run({ context, own, question, rest });
  if (isStored && context.settings.sessions.enabled) {
    const { id } = await storeQuestion(context, question);
    await storeTurn(context, own.chat, { role: 'assistant', text, request_id: question.requestId, answers: id });
  }
  return text;
}
