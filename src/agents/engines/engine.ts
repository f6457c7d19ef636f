import { existsSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { oneLine } from '../../base/text.ts';
import type { EngineEvent, Message } from '../events.ts';
import type { ToolAccess } from '../tools/tool.ts';
import type { Meter } from '../usage/meter.ts';

/** The part of a prompt that comes from the chat. It is never stored, so erased turns survive nowhere. */
export interface Background {
  /** What was said before, oldest first. */
  history: Message[];
  /** Goes between the chat's turns and the task: the date, and older turns that match the task. */
  preface?: string;
}

export interface EngineRequest extends Background {
  message: string;
  /** Rebuilds the background within this many tokens, for a model whose window has turned out too small. */
  refit?(tokens: number): Promise<Background>;
  /** The history and the message as one text, for engines that take only that. */
  prompt: string;
  /** The agent's instructions, filled in by `runAgent`. They replace the default opening of the system message. */
  instructions?: string;
  /** What the chat adds to a model's system message. A program gets only `prompt`. */
  guidance?: string;
  /**
   * The file that keeps a model's messages, with tool calls, between attempts. If it has any, they replace `history`
   * from the index `from`, which is where the task is.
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
  /** Resolves when the budget allows another call. */
  withinBudget?(): Promise<void>;
  /** Absent for a guest, who gets no tools. */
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

/** `: line`, to append to an error. A long line is dropped instead of cut, since a cut key would escape masking. */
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
