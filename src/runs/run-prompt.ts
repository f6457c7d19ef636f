import type { EngineRequest } from '../agents/engines/engine.ts';
import type { Message } from '../agents/events.ts';
import type { Context } from '../base/context.ts';
import { readLog } from '../base/files/event-log.ts';
import { Refusal } from '../base/refusal.ts';
import { lastChars } from '../base/text.ts';
import { type ChatContext, NO_CONTEXT, turnLine } from '../chats/chat-context.ts';
import { readContext } from '../chats/read-session.ts';
import { attachedChat, type Run } from './run.ts';
import { historyOf, type RunEvent } from './run-events.ts';
import { runPath } from './run-store.ts';

/** How much of its earlier attempts a resumed run is told, newest first. */
const HISTORY_CHARS = 100_000;
const HISTORY_LOG_BYTES = 8 * 1024 * 1024;

function chatContext(context: Context, run: Run): ChatContext {
  const chat = attachedChat(run);
  try {
    return chat ? readContext(context, chat) : NO_CONTEXT;
  } catch (error) {
    // A damaged chat has no context to give. The delivery will keep its file aside.
    if (error instanceof Refusal && error.code === 'damaged') return NO_CONTEXT;
    throw error;
  }
}

function earlierWork(context: Context, run: Run): Message[] {
  const log = runPath(context.settings.paths.subagents, run.id, 'log');
  const logged = historyOf(readLog<RunEvent>(log, Math.max(0, (run.log_start ?? 0) - HISTORY_LOG_BYTES)));
  const all = run.earlier_result ? [{ role: 'assistant', text: run.earlier_result }, ...logged] : logged;
  const kept: Message[] = [];
  let room = HISTORY_CHARS;
  for (const { role, text } of all.reverse()) {
    if (room <= 0) break;
    kept.unshift({ role, text: lastChars(text, room) });
    room -= text.length;
  }
  return kept;
}

/** The chat's context is read afresh for each attempt and never logged, so turns that were reset stay out of it. */
export function runPrompt(context: Context, run: Run): Pick<EngineRequest, 'history' | 'message' | 'prompt'> {
  const chat = chatContext(context, run);
  const preamble = chat.text ? `[Sub-agent context]\n${chat.text}\n\n` : '';
  if (run.follow_up === undefined) {
    return { history: chat.turns, message: run.task, prompt: preamble ? `${preamble}[Task]\n${run.task}` : run.task };
  }
  const work = earlierWork(context, run);
  const soFar = work.length > 0 ? `[Work so far]\n${work.map(turnLine).join('\n')}\n\n` : '';
  return {
    history: [...chat.turns.filter((turn) => turn.run_id !== run.id), { role: 'user', text: run.task }, ...work],
    message: run.follow_up,
    prompt: `${preamble}[Task]\n${run.task}\n\n${soFar}[Message]\n${run.follow_up}`,
  };
}
