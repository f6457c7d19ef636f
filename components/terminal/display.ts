import { Writable } from 'node:stream';
import type { Screen } from '../../src/dashboard/screen.ts';
import { lineDiff } from './line-diff.ts';

/** Alternate screen, hidden cursor, no auto-wrap, bracketed paste. */
const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h';
/** Presses, releases and the wheel, in the form that has no limit on columns. Mere movement is not reported. */
const MOUSE_ON = '\x1b[?1000h\x1b[?1006h';
const MOUSE_OFF = '\x1b[?1000l\x1b[?1006l';
const SAVE_TITLE = '\x1b[22;2t';
const RESTORE_TITLE = '\x1b[23;2t';
const BEGIN_UPDATE = '\x1b[?2026h';
const END_UPDATE = '\x1b[?2026l';
const HIDE_CURSOR = '\x1b[?25l';
const LEAVE = '\x1b[0m\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l';

const titled = (title: string): string => `\x1b]2;${title}\x1b\\`;

/** The stream that Ink writes whole frames to. While it holds the terminal, it sends on the lines that changed. */
export class Display extends Writable {
  #isEntered = false;
  #reportsMouse = false;
  #title = '';
  #frame: string[] = [];
  #shown: string[] = [];
  /** Moves the cursor to the caret and shows it, or hides it. */
  #cursor = HIDE_CURSOR;
  #shownCursor = HIDE_CURSOR;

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
    // Drawing moves the cursor, so it is put back before the terminal shows the frame.
    const cursor = this.#cursor !== this.#shownCursor || (changes && this.#cursor !== HIDE_CURSOR) ? this.#cursor : '';
    this.#shownCursor = this.#cursor;
    if (changes || cursor) process.stdout.write(BEGIN_UPDATE + changes + cursor + END_UPDATE);
  }

  readonly placeCursor: Screen['placeCursor'] = (cell) => {
    this.#cursor = cell ? `\x1b[${cell.row + 1};${cell.column + 1}H\x1b[?25h` : HIDE_CURSOR;
    if (cell) this.paint();
    // A caret that only moves is taken away and placed again within one render.
    else queueMicrotask(() => this.paint());
  };

  readonly setTitle = (title: string): void => {
    this.#title = title;
    if (this.#isEntered) process.stdout.write(titled(title));
  };

  reportMouse(isOn: boolean): void {
    this.#reportsMouse = isOn;
    if (this.#isEntered) process.stdout.write(isOn ? MOUSE_ON : MOUSE_OFF);
  }

  /** Makes the next paint draw every line. */
  forgetScreen(): void {
    this.#shown = [];
  }

  /** Takes the terminal, at the start and after each time that it was lent. */
  enter(): void {
    process.stdin.setRawMode(true);
    process.stdout.write(
      ENTER + SAVE_TITLE + (this.#title && titled(this.#title)) + (this.#reportsMouse ? MOUSE_ON : ''),
    );
    this.#isEntered = true;
    this.forgetScreen();
  }

  /** Gives the terminal back as it was found. Every way out comes through here. */
  leave(): void {
    if (!this.#isEntered) return;
    this.#isEntered = false;
    // A terminal that cannot save its title falls back on its default for an empty one.
    process.stdout.write(MOUSE_OFF + titled('') + RESTORE_TITLE + LEAVE);
    process.stdin.setRawMode(false);
  }
}
