import type { AgentNames } from '../../agents/agent.ts';
import type { EngineEvent } from '../../agents/events.ts';
import type { ToolAccess } from '../../agents/tools/tool.ts';
import type { Chat } from '../chat.ts';

export const TIMED_OUT = 'Request timed out.';

export interface Question {
  chat: Chat;
  text: string;
  /** Absent for a webhook message, whose prompt never holds a private turn. */
  asker?: 'person';
  /** From `--agent` and `--model`. */
  chosen?: AgentNames;
  /** Makes both the question and its reply private. */
  private?: boolean;
  /** Leaves private turns out of the prompt, so that the reply can be shared with the chat. */
  shared?: boolean;
  /** Metadata from the bridge, which has already passed the gate. */
  sender?: string;
  title?: string;
  group?: boolean;
  /** Absent for a guest. */
  tools?: ToolAccess;
  /** Seconds that the engine may take, counted from when the chat is free. */
  timeout?: number;
  /** Seconds to wait for another process to finish its answer in this chat. */
  patience?: number;
  /** If no agent can answer, store the message and return a failure instead of throwing. */
  keepWithoutEngine?: boolean;
  signal?: AbortSignal;
  /** Stored on both turns. A retry with the same id does not store the message again. */
  requestId?: string;
  /** Marks the engine's processes, so that they can be found if this one is killed. */
  job?: string;
  /** This process does nothing else meanwhile, so all that it starts is the engine's. */
  ownsProcess?: boolean;
  /** Called once the reply is complete. If it returns false, the reply is not stored. */
  stillWanted?(): boolean;
  /** Receives the streamed reply, except any silence token, and the engine's other events. */
  onEvent?(event: EngineEvent): void;
}

/** Who normally asks in a chat: the person in the `cli` channel, and a bridge in all others. */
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
