import { firstChars, lastChars, plural } from '../../base/text.ts';

/** The most that one tool call gives the model. */
export const OUTPUT_CHARS = 30_000;

/** Leaves room for a tool's own remarks around what it has collected. */
export const BODY_CHARS: number = OUTPUT_CHARS - 500;

const HALF = BODY_CHARS / 2;

/** Keeps the start and the end of a text of any length, in constant memory. */
export class BoundedText {
  #start = '';
  #end = '';
  #length = 0;

  add(text: string): this {
    const forStart = this.#end === '' ? firstChars(text, Math.max(0, HALF - this.#start.length)) : '';
    this.#start += forStart;
    this.#end = lastChars(this.#end + text.slice(forStart.length), HALF);
    this.#length += text.length;
    return this;
  }

  toString(): string {
    const missing = this.#length - this.#start.length - this.#end.length;
    return this.#start + (missing > 0 ? `\n[${plural(missing, 'character')} left out]\n` : '') + this.#end;
  }
}

export function sizeLabel(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} KB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
}
