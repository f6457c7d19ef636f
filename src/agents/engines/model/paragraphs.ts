import type { EngineEvent } from '../../events.ts';
import type { Voice } from './wire/answer-text.ts';

/** Emits the steps' texts as one answer, with one blank line between two steps. */
export class Paragraphs implements Voice {
  /** The last two characters of the earlier steps' text. */
  #tail = '';
  #step = '';

  constructor(private readonly emit: (event: EngineEvent) => void) {}

  nextStep(): void {
    this.#tail = (this.#tail + this.#step).slice(-2);
    this.#step = '';
  }

  say(piece: string): void {
    const newlines = this.#tail.length - this.#tail.replace(/\n+$/, '').length;
    const gap = this.#tail && '\n'.repeat(2 - newlines);
    const text = this.#step ? piece : gap + piece.replace(/^\s*\n/, '');
    this.#step += text;
    if (text) this.emit({ type: 'text', text });
  }

  retract(): void {
    this.emit({ type: 'retract', text: this.#step });
    this.#step = '';
  }
}
