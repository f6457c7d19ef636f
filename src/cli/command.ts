import type { Call, Option, Syntax } from './call.ts';

/** An exit code, or nothing for 0. */
// biome-ignore lint/suspicious/noConfusingVoidType: most commands have nothing to return
export type Exit = number | void;

/** One table row drives parsing, help, shell completions and the command reference. */
export interface Command extends Syntax {
  name: string;
  aliases?: string[];
  summary: string;
  examples: string[];
  /** Put before the message of a refusal, as Python Arka does: `Push blocked: `. */
  refusalPrefix?: string;
  /** Skips `mend`, the clean-up after killed workers that every other command runs first. */
  skipsMend?: boolean;
  /** Refused when an agent runs it. */
  personOnly?: boolean;
  run(call: Call): Promise<Exit> | Exit;
}

export interface Group {
  commands: Command[];
  /** The command that runs when none is named. */
  fallback?: string;
}

/** A word after `arka`. Its code is loaded only when it is used. */
export interface Entry {
  name: string;
  aliases?: string[];
  summary: string;
  load(): Promise<Group | Command>;
}

export const JSON_OPTION = { json: { help: 'Print JSON' } } satisfies Record<string, Option>;

export const LIST_OPTIONS = {
  limit: { value: 'N', help: 'Show at most N' },
  all: { help: 'Show all' },
  ...JSON_OPTION,
} satisfies Record<string, Option>;

export function isNamed(item: { name: string; aliases?: string[] }, word: string): boolean {
  return item.name === word || (item.aliases?.includes(word) ?? false);
}
