import type { Call } from './call.ts';

/** An exit code, or nothing for 0. */
// biome-ignore lint/suspicious/noConfusingVoidType: most commands have nothing to return
export type Exit = number | void;

export interface Option {
  help: string;
  /** The placeholder for its value. Without one, the option is a switch. */
  value?: string;
  short?: string;
}

/** One table row drives parsing, help, shell completions and the command reference. */
export interface Command {
  name: string;
  aliases?: string[];
  summary: string;
  /** `NAME` is required, `[NAME]` is optional, and a last `NAME...` takes the remaining words. */
  args?: string[];
  options?: Record<string, Option>;
  /** What follows the first argument is for another program, so none of it is read as an option. */
  passesOn?: boolean;
  examples: string[];
  /** Put before the message of a refusal, as Python Arka does: `Push blocked: `. */
  refusalPrefix?: string;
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
