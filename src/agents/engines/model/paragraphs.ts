import type { EngineEvent } from '../../events.ts';
import type { Voice } from './wire/answer-text.ts';

/** Emits the steps' texts as one answer, with one blank line between two steps. */
export class Paragraphs implements Voice {
  /** How the earlier steps ended. */
  #tail = '';
  #step = '';

  constructor(private readonly emit: (event: EngineEvent) => void) {}

  nextStep(): void {
    this.#tail = (this.#tail + this.#step).slice(-2);
    this.#step = '';
  }

  say(piece: string): void {
    const gap = this.#tail && '\n\n'.slice(this.#tail.length - this.#tail.replace(/\n+$/, '').length);
    const text = this.#step ? piece : gap + piece.replace(/^\s*\n/, '');
    this.#step += text;
    if (text) this.emit({ type: 'text', text });
  }

  retract(): void {
    this.emit({ type: 'retract', text: this.#step });
    this.#step = '';
  }
}
