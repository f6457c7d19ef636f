import type { Context } from '../base/context.ts';
import { Refusal } from '../base/refusal.ts';
import { didYouMean } from './suggest.ts';

export interface Option {
  help: string;
  /** The placeholder for its value. Without one, the option is a switch. */
  value?: string;
  short?: string;
  /** Refused when an agent runs the command. */
  personOnly?: boolean;
}

/** The arguments and options that a command accepts. */
export interface Syntax {
  /** `NAME` is required, `[NAME]` is optional, and a last `NAME...` takes the remaining words. */
  args?: string[];
  options?: Record<string, Option>;
  /** What follows the first argument is for another program, so none of it is read as an option. */
  passesOn?: boolean;
}

/** The other front ends. `main.ts` passes them in, since src/cli may not import them. */
export interface Launchers {
  scheduler(context: Context, say: (line: string, about?: 'run') => void): Promise<void>;
  dashboard(
    context: Context,
    options: { readOnly: boolean; ascii: boolean; demo: boolean; noIsolation?: string },
  ): Promise<void>;
  /** Runs `use` in a throwaway demo, without the user's settings. `noIsolation` says why git cannot be used there. */
  demo(use: (context: Context, noIsolation?: string) => Promise<void>): Promise<void>;
  /** The dashboard as plain lines. */
  snapshot(context: Context): Promise<string[]>;
  mcp(context: Context): Promise<void>;
  webhook(context: Context, say: (line: string) => void): Promise<void>;
}

export interface Host {
  /** Reads the settings on first use, so that help works even when they are bad. */
  context(): Context;
  launchers: Launchers;
}

/** A parsed command line. */
export class Call {
  readonly words: string[] = [];
  readonly #options = new Map<string, string[]>();

  /**
   * Only `--name` and a command's own short options are options. Anything else that starts with a dash is a value,
   * since chat ids (`-1001234567890`) and turns (`- buy milk`) do; general-purpose parsers refuse those.
   */
  constructor(
    private readonly command: Syntax,
    argv: string[],
    private readonly host: Host,
  ) {
    const options = command.options ?? {};
    // Reversed so that we can pop(): shift() would be quadratic on a very long command line.
    const rest = argv.toReversed();
    for (let word = rest.pop(); word !== undefined; word = rest.pop()) {
      if (word === '--') {
        this.#takeAll(rest);
        break;
      }
      const [, long, inline] = /^--([a-z][a-z-]*)(?:=(.*))?$/s.exec(word) ?? [];
      const name = long ?? Object.keys(options).find((each) => `-${options[each]?.short}` === word);
      if (name === undefined) this.words.push(word);
      else this.#add(name, this.#optionValue(name, inline, rest));
      if (command.passesOn && this.words.length > 0) this.#takeAll(rest);
    }
    this.#splitChatLabel();
    this.#checkWordCount();
  }

  get context(): Context {
    return this.host.context();
  }

  get launchers(): Launchers {
    return this.host.launchers;
  }

  /** A required argument, by the name that the command gives it. The words of a `NAME...` are joined by spaces. */
  arg(name: string): string {
    return this.optionalArg(name) ?? '';
  }

  optionalArg(name: string): string | undefined {
    const index = this.command.args?.findIndex((spec) => spec.replace(/[[\].]/g, '') === name) ?? -1;
    if (index < 0 || index >= this.words.length) return undefined;
    return this.command.args?.[index]?.includes('...') ? this.words.slice(index).join(' ') : this.words[index];
  }

  has(name: string): boolean {
    return this.#options.has(name);
  }

  option(name: string): string | undefined {
    return this.options(name).at(-1);
  }

  /** Every value of an option that may be given more than once. */
  options(name: string): string[] {
    return this.#options.get(name) ?? [];
  }

  /** `--limit`, or no limit with `--all`. */
  limit(fallback: number): number {
    if (this.has('all')) return Number.POSITIVE_INFINITY;
    const text = this.option('limit');
    if (text === undefined) return fallback;
    if (!/^[1-9]\d*$/.test(text)) throw new Refusal('usage', `--limit takes a whole number above 0, not "${text}"`);
    return Number(text);
  }

  #add(name: string, value: string): void {
    const values = this.options(name);
    values.push(value);
    this.#options.set(name, values);
  }

  #takeAll(rest: string[]): void {
    for (const word of rest.splice(0).reverse()) this.words.push(word);
  }

  #optionValue(name: string, inline: string | undefined, rest: string[]): string {
    const options = this.command.options ?? {};
    const option = Object.hasOwn(options, name) ? options[name] : undefined;
    if (!option) {
      const known = Object.keys(options).map((each) => `--${each}`);
      const hint = didYouMean(`--${name}`, known) ?? 'If it is text, put -- before it.';
      throw new Refusal('usage', `unknown option --${name}`, hint);
    }
    if (!option.value) {
      if (inline !== undefined) throw new Refusal('usage', `--${name} takes no value`);
      return '';
    }
    const value = inline ?? (/^--[a-z]/.test(rest.at(-1) ?? '') ? undefined : rest.pop());
    if (value === undefined) throw new Refusal('usage', `--${name} needs a value: --${name} ${option.value}`);
    return value;
  }

  /** Lists print a chat as `channel:id`. With more words it would be unclear, as a channel too may hold a colon. */
  #splitChatLabel(): void {
    if (this.words.length !== 1) return;
    const parts = /^([^:]+):(.+)$/s.exec(this.arg('CHANNEL'));
    if (parts) this.words.splice(0, 1, ...parts.slice(1));
  }

  #checkWordCount(): void {
    const specs = this.command.args ?? [];
    const missing = specs.slice(this.words.length).filter((spec) => !spec.startsWith('['));
    if (missing.length > 0) throw new Refusal('usage', `missing ${missing.join(' ').replace('...', '')}`);
    if (this.words.length > specs.length && !specs.at(-1)?.includes('...')) {
      throw new Refusal('usage', `unexpected "${this.words[specs.length]}"`);
    }
  }
}
