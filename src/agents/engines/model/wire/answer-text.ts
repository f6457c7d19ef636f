/** The tags that open a model's reasoning. They differ by model. */
const OPENINGS = ['<think>', '<Think>', '<thinking>', '<thought>', '<mm:think>', '[THINK]'];
const closingOf = (opening: string): string => `${opening[0]}/${opening.slice(1)}`;
const CLOSINGS = OPENINGS.map(closingOf);
const CLOSE = `(${CLOSINGS.join('|').replace(/[[\]]/g, '\\$&')})`;
/**
 * A closing tag that ends a thought starts a line or touches the text before it, and is not the subject of a sentence.
 * So does any that a silence token follows, or a group would be sent the model's reasons for keeping quiet.
 */
const ENDS_THOUGHT = new RegExp(
  String.raw`(?:(?:^|\n|[.!?…。！？])[ \t]?|[\p{L}\p{N})"”])${CLOSE}(?:[ \t]*\r?\n|[\p{L}\p{N}[*#{])|${CLOSE}\s*(?:NO_REPLY|\[SILENT\])`,
  'u',
);
const SEEN_CHARS = 32;

const openingOf = (text: string): string | undefined => OPENINGS.find((tag) => text.startsWith(tag));

/** Where a step's text goes. */
export interface Voice {
  say(text: string): void;
  /** Takes back all that this step has said. */
  retract(): void;
}

/**
 * Passes on the answer in a stream of text, and not the reasoning that some servers leave in it between think tags.
 * Blank text before a tool call or a failure is no answer either, and does not stand in the way of a retry.
 * The AI SDK's middleware for those tags would also cut an answer that merely mentions one.
 */
export class AnswerText {
  begun = false;
  #held = '';
  #shown = '';
  #tail = '';
  #thought = false;

  constructor(private readonly voice: Voice) {}

  push(piece: string): void {
    if (this.begun) this.#show(piece);
    else for (let rest = piece; rest !== ''; ) rest = this.#hold(rest);
  }

  /** Gives what follows a thought that has ended, which may be another. */
  #hold(piece: string): string {
    this.#held += piece;
    const text = this.#held.trimStart();
    // Only the last line of blank text can matter, as indentation.
    if (text === '') this.#held = this.#held.slice(-SEEN_CHARS * 10);
    if ([...OPENINGS, ...(this.#thought ? [] : CLOSINGS)].some((tag) => tag.startsWith(text))) return '';
    const open = openingOf(text);
    if (!open) {
      this.#begin();
      return '';
    }
    this.#thought = true;
    const close = closingOf(open);
    const end = text.indexOf(close);
    this.#held = end < 0 ? open + text.slice(open.length).slice(-close.length) : '';
    return end < 0 ? '' : text.slice(end + close.length);
  }

  /** The stream is whole. `calls` is whether the step goes on to call tools, so that a thought may end it. */
  end(calls: boolean): void {
    const text = this.#held.trimStart();
    if (!this.begun && text !== '' && !openingOf(text)) this.#begin();
    if (calls && this.begun) this.#dropThought('\n');
  }

  #begin(): void {
    const text = this.#thought ? this.#held.trimStart() : this.#held;
    this.#held = '';
    this.begun = true;
    this.#show(text);
  }

  #show(piece: string): void {
    if (this.#dropThought(piece)) return;
    if (!this.#thought) this.#shown += piece;
    this.#tail = (this.#tail + piece).slice(-SEEN_CHARS);
    this.voice.say(piece);
  }

  /** Some chat templates open the thought in the prompt, so only its end shows that the text so far was one. */
  #dropThought(piece: string): boolean {
    const recent = this.#tail + piece;
    const match = this.#thought || !/[<[]\//.test(recent) ? null : ENDS_THOUGHT.exec(recent);
    if (!match) return false;
    const close = match[1] ?? match[2] ?? '';
    const tag = recent.indexOf(close, match.index);
    // `^` also matches where the tail was cut.
    if (match[1] && match.index === 0 && /^[ \t]?[<[]/.test(recent) && this.#shown.length > this.#tail.length)
      return false;
    const whole = this.#shown + piece;
    const before = whole.slice(0, whole.length - recent.length + tag);
    this.#thought = true;
    const isQuoted =
      before.includes(close.replace('/', '').slice(0, -1)) || before.split(/^\s*(?:```|~~~)/m).length % 2 === 0;
    if (isQuoted) return false;
    if (this.#shown) this.voice.retract();
    this.begun = false;
    this.push(recent.slice(tag + close.length));
    return true;
  }
}
