export type Dialect = 'sh' | 'fish';

/** What replaces `$(…)`, a backtick pair or `<(…)` in a word. */
export const SUBSTITUTION = '$()';
/** What replaces bare parentheses: a subshell in sh, a substitution in fish. */
export const GROUP = '()';

export interface ShellCommand {
  /** Without quotes and escapes. Variables are left as written. */
  words: string[];
  /** Targets of output redirections. */
  writes: string[];
  /** Here-documents and here-strings. */
  input: string[];
  /** The commands inside its parentheses and substitutions. */
  inner: ShellCommand[];
  pipedFrom?: ShellCommand;
}

/** The parser's state within one level of parentheses or substitution. */
interface Frame {
  /** The character that ends this level. */
  closer: string;
  /** What replaces this level in the enclosing word: SUBSTITUTION or GROUP. */
  mark: string;
  command: ShellCommand;
  word?: string;
  quoted: boolean;
  redirect?: string;
}

const OPERATOR = /&>>?|>[>|&?]?|<<<|<<-?|<[&>]?|\|[|&]?|&[&|]?|[;\n)]/y;

/**
 * Every simple command in a line, each after those that feed it. One pass, and unclosed quotes end with the text.
 * shell-quote does not serve here: it takes a newline for a space and leaves `"$(…)"` and backticks as plain text.
 */
export function splitCommands(line: string, dialect: Dialect): ShellCommand[] {
  return new Splitter(line, dialect).split();
}

function emptyCommand(pipedFrom?: ShellCommand): ShellCommand {
  return { words: [], writes: [], input: [], inner: [], pipedFrom };
}

class Splitter {
  private readonly commands: ShellCommand[] = [];
  private readonly outer: Frame[] = [];
  private hereDocuments: { end: string; command: ShellCommand }[] = [];
  private frame: Frame = { closer: '', mark: '', command: emptyCommand(), quoted: false };
  private at = 0;

  constructor(
    private readonly line: string,
    private readonly dialect: Dialect,
  ) {}

  split(): ShellCommand[] {
    while (this.at < this.line.length) this.step();
    while (this.outer.length > 0) this.close();
    this.endCommand();
    return this.commands;
  }

  private step(): void {
    const { frame } = this;
    const char = this.line.charAt(this.at++);
    const next = this.line.charAt(this.at);
    if (char === '\\') this.escape(next);
    else if (char === frame.closer && !frame.quoted) this.close();
    else if (char === '`' && this.dialect === 'sh') this.open('`', SUBSTITUTION);
    else if (next === '(' && (char === '$' || (!frame.quoted && '<>'.includes(char)))) {
      this.at++;
      this.open(')', SUBSTITUTION);
    } else if (char === '"') {
      frame.quoted = !frame.quoted;
      this.append('');
    } else if (frame.quoted) this.append(char);
    else if (char === "'") this.singleQuote(this.dialect === 'fish');
    else if (char === '$' && next === "'" && this.dialect === 'sh') {
      this.at++;
      this.singleQuote(true);
    } else if (char === '(') this.open(')', GROUP);
    else if (char === '#' && frame.word === undefined) this.restOfLine();
    else if (' \t\r'.includes(char)) this.endWord();
    else if ('&|;<>)\n'.includes(char)) this.operator();
    else this.append(char);
  }

  private escape(char: string): void {
    this.at++;
    if (char !== '\n') this.append(this.frame.quoted && !'"$`\\'.includes(char) ? `\\${char}` : char);
  }

  private singleQuote(escapes: boolean): void {
    this.append('');
    for (; this.at < this.line.length && this.line[this.at] !== "'"; this.at++) {
      if (escapes && this.line[this.at] === '\\' && "'\\".includes(this.line.charAt(this.at + 1))) this.at++;
      this.append(this.line.charAt(this.at));
    }
    this.at++;
  }

  private operator(): void {
    OPERATOR.lastIndex = --this.at;
    const operator = OPERATOR.exec(this.line)?.[0] ?? ';';
    this.at += operator.length;
    if (/[<>]/.test(operator)) {
      if (/^\d$/.test(this.frame.word ?? '')) this.frame.word = undefined;
      this.endWord();
      this.frame.redirect = operator;
      return;
    }
    this.endCommand(['|', '|&', '&|'].includes(operator));
    if (operator === '\n') this.readHereDocuments();
  }

  private readHereDocuments(): void {
    for (const { end, command } of this.hereDocuments) {
      const lines: string[] = [];
      while (this.at < this.line.length) {
        const text = this.restOfLine();
        this.at++;
        if (text.trim() === end) break;
        lines.push(text);
      }
      command.input.push(lines.join('\n'));
    }
    this.hereDocuments = [];
  }

  private restOfLine(): string {
    const start = this.at;
    const end = this.line.indexOf('\n', start);
    this.at = end < 0 ? this.line.length : end;
    return this.line.slice(start, this.at);
  }

  private append(text: string): void {
    this.frame.word = (this.frame.word ?? '') + text;
  }

  private endWord(): void {
    const { word, redirect, command } = this.frame;
    if (word === undefined) return;
    if (redirect === undefined) command.words.push(word);
    else if (redirect === '<<<') command.input.push(word);
    else if (redirect.includes('>')) command.writes.push(word);
    // Inside parentheses `<<` may be arithmetic, which must not swallow the lines after it.
    else if (redirect.startsWith('<<') && this.frame.mark !== GROUP) this.hereDocuments.push({ end: word, command });
    this.frame.word = undefined;
    this.frame.redirect = undefined;
  }

  private endCommand(piped = false): void {
    this.endWord();
    const { command } = this.frame;
    this.frame.redirect = undefined;
    if (command.words.length + command.writes.length + command.inner.length === 0) return;
    this.commands.push(command);
    this.outer.at(-1)?.command.inner.push(command);
    this.frame.command = emptyCommand(piped ? command : undefined);
  }

  private open(closer: string, mark: string): void {
    this.outer.push(this.frame);
    this.frame = { closer, mark, command: emptyCommand(this.frame.command.pipedFrom), quoted: false };
  }

  private close(): void {
    this.endCommand();
    const { mark } = this.frame;
    this.frame = this.outer.pop() ?? this.frame;
    this.append(mark);
  }
}
