import { EventEmitter } from 'node:events';
import { type Mouse, MouseReports } from '../../src/dashboard/input/mouse-reports.ts';

/** An ESC with nothing after it for this long is the Escape key, and not the start of a sequence. */
const ESCAPE_WAIT_MS = 25;

/**
 * Ink's stdin: the terminal's input without mouse reports, which are emitted as `mouse` events. Ink would drop a whole
 * report, and treat the parts of a split one as keys. It is not a `Readable`, whose buffer would let a click overtake
 * earlier keys.
 */
export class Input extends EventEmitter<{ readable: []; mouse: [Mouse] }> {
  readonly isTTY = true;
  readonly #reports = new MouseReports();
  #unread: string | null = null;
  #escapeTimer: NodeJS.Timeout | undefined;

  read(): string | null {
    const text = this.#unread;
    this.#unread = null;
    return text;
  }

  setEncoding(encoding: BufferEncoding): void {
    process.stdin.setEncoding(encoding);
  }

  /** Ink calls this as it starts and stops listening. The terminal's mode itself is the display's to set. */
  setRawMode(isListening: boolean): void {
    this.#escapeTimer = undefined;
    if (isListening) process.stdin.on('data', this.#take).resume();
    else process.stdin.off('data', this.#take).pause();
  }

  readonly #take = (chunk: string): void => {
    clearTimeout(this.#escapeTimer);
    this.#escapeTimer = undefined;
    for (const part of this.#reports.read(chunk)) this.#pass(part);
    if (!this.#reports.holdsEscape) return;
    const giveUp = (): void => {
      if (this.#escapeTimer === timer) this.#pass(this.#reports.takeEscape());
    };
    // After a stall, timers fire before pending input is read. The immediate lets that input be read first.
    const timer = setTimeout(() => setImmediate(giveUp), ESCAPE_WAIT_MS);
    this.#escapeTimer = timer;
  };

  #pass(part: string | Mouse): void {
    if (typeof part === 'string') {
      this.#unread = part;
      this.emit('readable');
    } else this.emit('mouse', part);
  }
}
