import type { AgentNames } from '../../agents/agent.ts';
import type { EngineEvent } from '../../agents/events.ts';
import type { ToolAccess } from '../../agents/tools/tool.ts';
import type { Chat } from '../chat.ts';

export const TIMED_OUT = 'Request timed out.';

export interface Question {
  chat: Chat;
  text: string;
  /** Absent for a webhook's message, whose answer is told no private turn. */
  asker?: 'person';
  /** From `--agent` and `--model`. */
  chosen?: AgentNames;
  /** An aside of the person's: the question and its reply are both private. */
  private?: boolean;
  /** The person wants a reply that the chat's bot will know of, so the agent is told no private turn. */
  shared?: boolean;
  /** What a bridge says of the message, already screened. */
  sender?: string;
  title?: string;
  group?: boolean;
  /** Absent for a stranger's text. */
  tools?: ToolAccess;
  /** Seconds that the engine may take, counted from when the chat is free. */
  timeout?: number;
  /** Seconds to wait for another process to finish its answer in this chat. */
  patience?: number;
  /** With nothing that may answer, store the message and fail, where otherwise it would be refused. */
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

/** Who asks in a chat as a rule: the person in the terminal's chats, and a bridge in all others. */
export function usualAsker({ channel }: Chat): Question['asker'] {
  return channel.toLowerCase() === 'cli' ? 'person' : undefined;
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
