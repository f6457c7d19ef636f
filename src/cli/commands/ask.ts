import { explain, isRefusal, Refusal } from '../../base/refusal.ts';
import { splitList } from '../../base/text.ts';
import { answerMessage, screenQuestion } from '../../chats/answer/answer-message.ts';
import { answerReport, type Question } from '../../chats/answer/question.ts';
import { type Chat, chatOf, defaultChat } from '../../chats/chat.ts';
import type { ApprovalRequest, Decision, Grant } from '../../gates/approval.ts';
import { type OwnChat, ownChatOf } from '../../owner/own-chat.ts';
import { type ChatCommand, readCommand } from '../../owner/read-command.ts';
import { ownerTools } from '../../owner/tools.ts';
import { AGENT_OPTIONS, agentNamesIn, timeoutIn } from '../agent-options.ts';
import { ALLOW_OPTION, askForApproval, canAsk, grantsIn } from '../approval-prompt.ts';
import type { Call } from '../call.ts';
import { type Command, type Exit, JSON_OPTION } from '../command.ts';
import { EventPrinter } from '../event-printer.ts';
import { pipedInput, readStdin } from '../input.ts';
import { interruptSignal } from '../interrupt.ts';
import { print, printJson, stderr, warn } from '../output.ts';

async function questionText(call: Call): Promise<string> {
  const typed = call.arg('QUESTION');
  const parts = typed === '-' ? [await readStdin()] : [typed, await pipedInput(typed === '')];
  const question = parts.filter((part) => part.trim() !== '').join('\n\n');
  if (question === '')
    throw new Refusal('invalid', 'no question', 'Give one as an argument, or pipe it in: arka ask "…"');
  return question;
}

function askedChat(call: Call): Chat {
  const usual = defaultChat(call.context.settings);
  return chatOf(
    call.option('channel') ?? call.option('session-channel') ?? usual.channel,
    call.option('chat-id') ?? call.option('session-chat-id') ?? usual.chatId,
  );
}

async function runSlashCommand(call: Call, own: OwnChat, command: ChatCommand, question: Question): Promise<Exit> {
  screenQuestion(call.context, question);
  const { runChatCommand } = await import('../../owner/commands.ts');
  const reply = await runChatCommand(call.context, own, command, question);
  if (call.has('json')) printJson(answerReport({ ok: true, reply, silent: false }));
  else print(reply);
}

async function streamAnswer(call: Call, question: Question, own: OwnChat | undefined, allow: Grant[]): Promise<Exit> {
  const { signal } = question;
  const printer = new EventPrinter(stderr);
  const approve = async (request: ApprovalRequest): Promise<Decision> =>
    (await askForApproval(request, { signal })) ?? { approved: false };
  const answer = await answerMessage(call.context, {
    ...question,
    tools: {
      allow,
      own: own && ownerTools(call.context, own),
      mcp: call.options('mcp').flatMap(splitList),
      approve: canAsk() ? approve : undefined,
    },
    onEvent: (event) => {
      const isHidden = event.type === 'usage' || (event.type === 'text' && call.has('json'));
      if (!isHidden) printer.print(event);
    },
  });
  printer.endLine();
  if (call.has('json')) printJson(answerReport(answer));
  if (answer.ok) return 0;
  warn(`arka: no answer: ${answer.error}`);
  return answer.exitCode;
}

export const ask: Command = {
  name: 'ask',
  summary: 'Ask the agent and stream its answer. Piped input is added to the question',
  args: ['[QUESTION...]'],
  options: {
    channel: { value: 'CHANNEL', help: 'The channel (default MESSAGE_SESSION_CHANNEL, or cli)' },
    'chat-id': { value: 'CHAT_ID', help: 'The chat (default MESSAGE_SESSION_CHAT_ID, or default)' },
    'session-channel': { value: 'CHANNEL', help: 'The same as --channel' },
    'session-chat-id': { value: 'CHAT_ID', help: 'The same as --chat-id' },
    timeout: { value: 'TIME', help: 'Give up after this long, such as 90s or 5m' },
    private: { help: 'Hide the question and its reply from the prompts of webhook messages' },
    shared: { help: 'Tell the agent no private turn, so that its reply need not be private' },
    ...AGENT_OPTIONS,
    mcp: { value: 'SERVER', help: 'Give the model the tools of a server in mcp.json; may be repeated' },
    ...ALLOW_OPTION,
    ...JSON_OPTION,
  },
  examples: [
    'arka ask "What changed in this repository today?"',
    'npm test 2>&1 | arka ask "Why does this fail?"',
    'arka ask --channel telegram --chat-id 987654321 "Where were we?"',
  ],
  async run(call): Promise<Exit> {
    if (call.has('private') && call.has('shared')) throw new Refusal('usage', 'give --private or --shared, not both');
    const chat = askedChat(call);
    const timeout = timeoutIn(call);
    const allow = grantsIn(call);
    const text = await questionText(call);
    // If the terminal closes nobody reads the reply, but it should still be stored in the chat.
    process.on('SIGHUP', () => {});
    try {
      const question: Question = {
        chat,
        text,
        asker: 'person',
        chosen: agentNamesIn(call),
        private: call.has('private'),
        shared: call.has('shared'),
        timeout,
        patience: timeout,
        ownsProcess: true,
        signal: interruptSignal(),
      };
      const own = ownChatOf(call.context, question);
      // Piped text is untrusted, so a slash command counts only if it was typed as the argument.
      const command = readCommand(call.arg('QUESTION')) && readCommand(text);
      if (own && command) return await runSlashCommand(call, own, command, question);
      return await streamAnswer(call, question, own, allow);
    } catch (error) {
      if (call.has('json')) printJson(answerReport({ ok: false, error: explain(error).message, exitCode: 1 }));
      if (!isRefusal(error, 'blocked')) throw error;
      warn(`[BLOCKED] ${error.message}`, error.hint);
      return 1;
    }
  },
};
