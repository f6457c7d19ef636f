import { type Engine, EngineFailure, exitCodeOf, type ToolAccess } from '../../agents/engines/engine.ts';
import { runEngine } from '../../agents/engines/run-engine.ts';
import type { EngineEvent } from '../../agents/events.ts';
import type { Context } from '../../base/context.ts';
import { EXIT_CODES } from '../../base/exit-codes.ts';
import { LIMITS } from '../../base/limits.ts';
import { explain } from '../../base/refusal.ts';
import { plural, randomId, trimOutput } from '../../base/text.ts';
import { timerDelay } from '../../base/wait.ts';
import type { Chat } from '../chat.ts';
import type { ChatContext } from '../chat-context.ts';
import { isSilence, mayBecomeSilence } from '../silence.ts';

export const TIMED_OUT = 'Request timed out.';

export interface Question {
  chat: Chat;
  text: string;
  /** Absent for a stranger's text. */
  tools?: ToolAccess;
  /** Seconds that the engine may take, counted from when the chat is free. */
  timeout?: number;
  /** Seconds to wait for another process to finish its answer in this chat. */
  patience?: number;
  /** With no engine set up, store the message and fail, where otherwise it would be refused. */
  keepWithoutEngine?: boolean;
  signal?: AbortSignal;
  /** Marks both turns. Asked again under the same id, the message is not stored a second time. */
  requestId?: string;
  /** Marks the engine's processes, so that they can be found if this one is killed. */
  job?: string;
  /** Asked once the reply is whole. One that is no longer wanted is not stored. */
  stillWanted?(): boolean;
  /** Gets the reply as it comes, but no piece of a silence token, and the engine's other events. */
  onEvent?(event: EngineEvent): void;
}

export type Answer = { ok: true; reply: string; silent: boolean } | { ok: false; error: string; exitCode: number };

/** An answer in the shape of Python Arka's webhook. A failure is never in `output`, where a bridge would post it. */
export function answerReport(answer: Answer): {
  ok: boolean;
  exit_code: number;
  output: string;
  silent: boolean;
  error?: string;
} {
  if (!answer.ok) return { ok: false, exit_code: answer.exitCode, output: '', silent: false, error: answer.error };
  return { ok: true, exit_code: 0, output: answer.silent ? '' : answer.reply, silent: answer.silent };
}

/** Runs the engine for one message. `draft` gets the reply as it comes. Stores nothing. */
export async function generateReply(
  context: Context,
  engine: Engine,
  { text, tools, timeout, signal, onEvent, job = randomId() }: Question,
  earlier: ChatContext,
  draft: (text: string) => void,
): Promise<Answer> {
  const stop = new AbortController();
  const cancel = (): void => stop.abort(new EngineFailure('Cancelled.', EXIT_CODES.cancelled));
  const expire = (): void => stop.abort(new EngineFailure(TIMED_OUT, EXIT_CODES.timed_out));
  let deadline = context.now() + (timeout ?? 0);
  const startClock = (): NodeJS.Timeout | undefined =>
    timeout === undefined ? undefined : setTimeout(expire, timerDelay(Math.max(0, deadline - context.now())));
  let timer = startClock();
  /** The clock stands still while the person decides. */
  const approve: ToolAccess['approve'] = async (request) => {
    const asked = context.now();
    clearTimeout(timer);
    const approved = await tools?.approve?.(request);
    deadline += context.now() - asked;
    timer = startClock();
    return approved === true;
  };
  if (signal?.aborted) cancel();
  signal?.addEventListener('abort', cancel);

  let reply = '';
  let shown = false;
  const show = (piece: string): void => {
    shown = true;
    draft(piece);
    onEvent?.({ type: 'text', text: piece });
  };
  const takeText = (piece: string): void => {
    if (reply.length + piece.length > LIMITS.turnChars) {
      throw new Error(`the reply is longer than ${plural(LIMITS.turnChars, 'character')}`);
    }
    reply += piece;
    if (shown) show(piece);
    else if (piece.trim() !== '' && !mayBecomeSilence(reply)) show(reply);
  };
  const emit = (event: EngineEvent): void => {
    try {
      if (event.type === 'text') takeText(event.text);
      else onEvent?.(event);
    } catch (error) {
      stop.abort(error);
    }
  };

  try {
    await runEngine(context.settings, engine, {
      history: earlier.turns,
      message: text,
      prompt: earlier.text ? `[Session continuity]\n${earlier.text}\n\n[Message]\n${text}` : text,
      cwd: context.cwd(),
      job,
      signal: stop.signal,
      emit,
      tools: tools?.approve ? { ...tools, approve } : tools,
    });
    stop.signal.throwIfAborted();
    if (reply.trim() === '') throw new EngineFailure('the engine gave an empty answer');
    const silent = isSilence(reply);
    if (!silent && !shown) show(reply);
    return { ok: true, reply: trimOutput(reply), silent };
  } catch (error) {
    return { ok: false, error: explain(error).message, exitCode: exitCodeOf(error) };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', cancel);
  }
}
