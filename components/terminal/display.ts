import { Writable } from 'node:stream';
import type { Screen } from '../../src/dashboard/screen.ts';
import { lineDiff } from './line-diff.ts';

/** Alternate screen, hidden cursor, no auto-wrap, bracketed paste. */
const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h';
/** Reports presses, releases and the wheel, but not movement, in the SGR form, which has no limit on columns. */
const MOUSE_ON = '\x1b[?1000h\x1b[?1006h';
const MOUSE_OFF = '\x1b[?1000l\x1b[?1006l';
const SAVE_TITLE = '\x1b[22;2t';
const RESTORE_TITLE = '\x1b[23;2t';
const BEGIN_UPDATE = '\x1b[?2026h';
const END_UPDATE = '\x1b[?2026l';
const HIDE_CURSOR = '\x1b[?25l';
const LEAVE = '\x1b[0m\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l';

const titled = (title: string): string => `\x1b]2;${title}\x1b\\`;

/** Ink's stdout. Ink writes whole frames to it, and it sends the terminal only the lines that changed. */
export class Display extends Writable {
  #isEntered = false;
  #reportsMouse = false;
  #title = '';
  #frame: string[] = [];
  #shown: string[] = [];
  /** Moves the cursor to the caret and shows it, or hides it. */
  #cursor = HIDE_CURSOR;
  #shownCursor = HIDE_CURSOR;

  constructor(private readonly translate: (frame: string) => string) {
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
    // A render that moves the caret hides it and then places it again. Deferring this paint avoids a flicker.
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

  /** Sets the terminal up: at the start, and again after an editor or a suspend. */
  enter(): void {
    process.stdin.setRawMode(true);
    process.stdout.write(
      ENTER + SAVE_TITLE + (this.#title && titled(this.#title)) + (this.#reportsMouse ? MOUSE_ON : ''),
    );
    this.#isEntered = true;
    this.forgetScreen();
  }

  /** Restores the terminal. Every way of exiting calls this. */
  leave(): void {
    if (!this.#isEntered) return;
    this.#isEntered = false;
    // The empty title is for terminals that cannot restore theirs: they then show their default.
    process.stdout.write(MOUSE_OFF + titled('') + RESTORE_TITLE + LEAVE);
    process.stdin.setRawMode(false);
  }
}
