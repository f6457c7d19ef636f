import { explain, Refusal } from '../../base/refusal.ts';
import { parseDuration } from '../../base/time.ts';
import { answerMessage, screenQuestion } from '../../chats/answer/answer-message.ts';
import { answerReport, type Question } from '../../chats/answer/question.ts';
import { chatOf, defaultChat } from '../../chats/chat.ts';
import type { ApprovalRequest, Decision } from '../../gates/approval.ts';
import { type OwnChat, ownChatOf } from '../../owner/own-chat.ts';
import { type ChatCommand, readCommand } from '../../owner/read-command.ts';
import { ownerTools } from '../../owner/tools.ts';
import { AGENT_OPTIONS, agentNamesIn } from '../agent-options.ts';
import { ALLOW_OPTION, askForApproval, canAsk, grantsIn } from '../approval-prompt.ts';
import type { Call } from '../call.ts';
import { type Command, type Exit, JSON_OPTION } from '../command.ts';
import { EventPrinter } from '../event-printer.ts';
import { pipedInput, readStdin } from '../input.ts';
import { print, printJson, stderr, warn } from '../output.ts';

async function questionIn(call: Call): Promise<string> {
  const typed = call.arg('QUESTION');
  const parts = typed === '-' ? [await readStdin()] : [typed, await pipedInput(typed === '')];
  const question = parts.filter((part) => part.trim() !== '').join('\n\n');
  if (question === '')
    throw new Refusal('invalid', 'no question', 'Give one as an argument, or pipe it in: arka ask "…"');
  return question;
}

async function obey(call: Call, own: OwnChat, command: ChatCommand, question: Question): Promise<Exit> {
  screenQuestion(call.context, question);
  const reply = await (await import('../../owner/commands.ts')).runChatCommand(call.context, own, command, question);
  if (call.has('json')) printJson(answerReport({ ok: true, reply, silent: false }));
  else print(reply.split('\n'));
  return 0;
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
    const usual = defaultChat(call.context.settings);
    const chat = chatOf(
      call.option('channel') ?? call.option('session-channel') ?? usual.channel,
      call.option('chat-id') ?? call.option('session-chat-id') ?? usual.chatId,
    );
    const timeout = call.has('timeout') ? parseDuration(call.option('timeout') ?? '', 's') : undefined;
    const allow = grantsIn(call);
    const text = await questionIn(call);
    const interrupt = new AbortController();
    const { signal } = interrupt;
    for (const name of ['SIGINT', 'SIGTERM'] as const)
      process.once(name, () => interrupt.abort(new Error('Cancelled.')));
    // With the terminal gone nobody reads the reply, but it still belongs in the chat.
    process.on('SIGHUP', () => {});

    const printer = new EventPrinter(stderr);
    const approve = async (request: ApprovalRequest): Promise<Decision> =>
      (await askForApproval(request, signal)) ?? { approved: false };
    try {
      const question: Question = {
        chat,
        text,
        asker: 'person',
        chosen: agentNamesIn(call),
        private: call.has('private'),
        shared: call.has('shared'),
      };
      const own = ownChatOf(call.context, question);
      // Piped text may be anybody's, so only what was typed can be a command.
      const command = readCommand(call.arg('QUESTION')) && readCommand(text);
      if (own && command) return await obey(call, own, command, question);
      const answer = await answerMessage(call.context, {
        ...question,
        timeout,
        patience: timeout,
        signal,
        tools: {
          allow,
          own: own && ownerTools(call.context, own),
          mcp: call.options('mcp').flatMap((list) => list.match(/[^\s,]+/g) ?? []),
          approve: canAsk() ? approve : undefined,
        },
        onEvent: (event) => {
          if (event.type !== 'usage' && !(event.type === 'text' && call.has('json'))) printer.print(event);
        },
      });
      printer.endLine();
      if (call.has('json')) printJson(answerReport(answer));
      if (answer.ok) return 0;
      warn(`arka: no answer: ${answer.error}`);
      return answer.exitCode;
    } catch (error) {
      if (call.has('json')) printJson(answerReport({ ok: false, error: explain(error).message, exitCode: 1 }));
      if (!(error instanceof Refusal) || error.code !== 'blocked') throw error;
      warn(`[BLOCKED] ${error.message}`, error.hint);
      return 1;
    }
  },
};
