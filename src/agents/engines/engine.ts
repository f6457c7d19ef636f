import { existsSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { oneLine } from '../../base/text.ts';
import type { EngineEvent, Message } from '../events.ts';
import type { ToolAccess } from '../tools/tool.ts';
import type { Meter } from '../usage/meter.ts';

/** What a model is told of a chat. It is never stored, so that what the chat forgets is forgotten everywhere. */
export interface Background {
  /** What was said before, oldest first. */
  history: Message[];
  /** Goes between the chat's turns and the task: the date, and older turns that match the task. */
  preface?: string;
}

export interface EngineRequest extends Background {
  message: string;
  /** Chooses from the chat again, within this many tokens, for a model whose window has turned out too small. */
  refit?(tokens: number): Promise<Background>;
  /** The history and the message as one text, for engines that take only that. */
  prompt: string;
  /** The agent's own, which `runAgent` fills in. They take the place of the usual opening of a system message. */
  instructions?: string;
  /** What the chat adds to a model's system message. A program gets only `prompt`. */
  guidance?: string;
  /**
   * The file where a model keeps its real messages from one attempt to the next. Once there are any, they take the
   * place of `history` from the index `from` on, where the task is.
   */
  transcript?: { path: string; from: number };
  /** Where the work was started. Programs run here, and tools stay inside it. */
  cwd: string;
  /** Marks the processes that the engine starts, so that they can be ended together. */
  job: string;
  signal: AbortSignal;
  emit(event: EngineEvent): void;
  /** Every call to a model goes through it. */
  meter: Meter;
  /** Settles when the work may spend more. */
  withinBudget?(): Promise<void>;
  /** Absent for a stranger's text, which gets no tools. */
  tools?: ToolAccess;
  /** A coding agent's session to carry on in, and what it has cost. If it loads, it gets only `message`. */
  session?: { id: string; cost: number };
  /** Takes the messages that the person has sent since the last call. */
  takeMessages?(): Promise<string[]>;
}

export class EngineFailure extends Error {
  override readonly name = 'EngineFailure';

  constructor(
    message: string,
    readonly exitCode: number = 1,
    /** Whether a shorter message might get through. */
    readonly wasTooLong: boolean = false,
  ) {
    super(message);
  }
}

const CAUSE_CHARS = 300;

/** `: line`, for the end of a failure. A line that needs cutting is left out, as the cut might hide a key from the mask. */
export function quotedCause(line: string): string {
  const text = oneLine(stripVTControlCharacters(line));
  return text && text.length <= CAUSE_CHARS ? `: ${text}` : '';
}

export function requireFolder(cwd: string): void {
  if (!existsSync(cwd)) throw new EngineFailure(`the folder ${cwd}, where this work was started, is gone`);
}

export function wasTooLong(error: unknown): boolean {
  return error instanceof EngineFailure && error.wasTooLong;
}

export function exitCodeOf(error: unknown): number {
  return error instanceof EngineFailure ? error.exitCode : 1;
}
