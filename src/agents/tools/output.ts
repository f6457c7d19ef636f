import { firstChars, lastChars, oneLine, plural } from '../../base/text.ts';

/** The most that one tool call gives the model, unless its caller says otherwise. */
export const OUTPUT_CHARS = 30_000;
const SUMMARY_CHARS = 160;

/** Leaves room for a tool's own remarks around what it has collected. */
export function bodyChars(maxChars: number): number {
  return Math.max(2, maxChars - 120);
}

/** Keeps the start and the end of a text of any length, in constant memory. */
export class BoundedText {
  readonly #half: number;
  #start = '';
  #end = '';
  #length = 0;

  constructor(maxChars: number) {
    this.#half = Math.floor(bodyChars(maxChars) / 2);
  }

  add(text: string): this {
    const forStart = this.#end === '' ? firstChars(text, Math.max(0, this.#half - this.#start.length)) : '';
    this.#start += forStart;
    this.#end = lastChars(this.#end + text.slice(forStart.length), this.#half);
    this.#length += text.length;
    return this;
  }

  toString(): string {
    const missing = this.#length - this.#start.length - this.#end.length;
    return this.#start + (missing > 0 ? `\n[${plural(missing, 'character')} left out]\n` : '') + this.#end;
  }
}

export function bounded(text: string, maxChars: number): string {
  return text.length > maxChars ? String(new BoundedText(maxChars).add(text)) : text;
}

/** A call's or a result's line in the timeline. */
export function briefLine(text: string): string {
  const line = oneLine(text);
  return line.length > SUMMARY_CHARS ? `${firstChars(line, SUMMARY_CHARS - 1)}…` : line;
}

export function sizeLabel(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
}
