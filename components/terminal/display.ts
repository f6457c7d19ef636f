import { Writable } from 'node:stream';
import { lineDiff } from './line-diff.ts';

/** Alternate screen, hidden cursor, no auto-wrap, bracketed paste. */
const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h';
const LEAVE = '\x1b[0m\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l';

/** The stream that Ink writes whole frames to. While it holds the terminal, it sends on the lines that changed. */
export class Display extends Writable {
  #isEntered = false;
  #frame: string[] = [];
  #shown: string[] = [];

  constructor(private readonly translate: (frame: string) => string = String) {
    super({ decodeStrings: false });
  }

  // A terminal that nobody has sized reports 0.
  get columns(): number {
    return process.stdout.columns || 80;
  }

  get rows(): number {
    return process.stdout.rows || 24;
  }

  override _write(frame: string, _encoding: string, done: () => void): void {
    this.#frame = this.translate(frame).split('\n');
    this.paint();
    done();
  }

  paint(): void {
    if (!this.#isEntered) return;
    const changes = lineDiff(this.#shown, this.#frame, this);
    this.#shown = this.#frame;
    if (changes) process.stdout.write(changes);
  }

  /** Makes the next paint draw every line. */
  forgetScreen(): void {
    this.#shown = [];
  }

  enter(): void {
    process.stdin.setRawMode(true);
    process.stdout.write(ENTER);
    this.#isEntered = true;
    this.forgetScreen();
  }

  leave(): void {
    if (!this.#isEntered) return;
    this.#isEntered = false;
    process.stdout.write(LEAVE);
    process.stdin.setRawMode(false);
  }
}
