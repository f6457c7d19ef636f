import { ESC } from '../text/sgr.ts';

/** A place on the screen, counted from 0. */
export interface Point {
  column: number;
  row: number;
}

/** What the left button or the wheel did. A click is a press and a release in one place, and a drag is not. */
export interface Mouse extends Point {
  action: 'click' | 'drag' | 'wheel-up' | 'wheel-down';
}

const [PASTE_START, PASTE_END] = [`${ESC}[200~`, `${ESC}[201~`];

/** Escape in the kitty keyboard protocol. A bare ESC would make Ink wait, in case an Alt key follows. */
const ESCAPE_KEY = `${ESC}[27u`;

/** A mouse report in xterm's SGR form (even a malformed one) or the older X10 form, or a bracketed-paste marker. */
const SEQUENCE = new RegExp(`(${ESC}\\[(?:<[\\d;-]*[Mm]?|M[^]{3}|20[01]~))`);

/** The start of a `SEQUENCE`, at the end of what has been read. */
const UNFINISHED = new RegExp(`${ESC}{1,2}(?:\\[(?:<[\\d;-]{0,32}|M[^]{0,2}|2|20[01]?)?)?$`);

const TRAILING_ESCAPES = new RegExp(`${ESC}{1,2}$`);

/** The bits of a button's number that stand for Shift, Alt and Ctrl. */
const MODIFIERS = 4 | 8 | 16;
const [LEFT, RELEASE, WHEEL_UP, WHEEL_DOWN] = [0, 3, 64, 65];

const spellEscapes = (text: string): string =>
  text.replace(TRAILING_ESCAPES, (escapes) => ESCAPE_KEY.repeat(escapes.length));

function decode(report: string): (Point & { button: number }) | undefined {
  const isX10 = report[2] === 'M';
  // X10 sends each number as one byte, and those past ASCII do not survive being read as UTF-8.
  if (!(isX10 ? /^..M[ -\x7f]{3}$/ : /<\d+;\d+;\d+[Mm]$/).test(report)) return undefined;
  const [code = 0, x = 0, y = 0] = isX10
    ? [...report.slice(3)].map((byte) => byte.charCodeAt(0) - 32)
    : report.slice(3, -1).split(';').map(Number);
  const button = code & ~MODIFIERS;
  return { button: !isX10 && report.endsWith('m') ? RELEASE : button, column: x - 1, row: y - 1 };
}

/** Separates mouse reports from the rest of a terminal's input, even when a report is split across reads. */
export class MouseReports {
  #held = '';
  #isInPaste = false;
  #gaveUpOnEscape = false;
  #pressed: Point | undefined;

  /** The buffer ends in ESC. Only a timeout can tell the Escape key from the start of a sequence. */
  get holdsEscape(): boolean {
    return !this.#isInPaste && this.#held.endsWith(ESC);
  }

  /** The text and the mouse's actions, in their order. What may be the start of a report is held for the next read. */
  read(chunk: string): (string | Mouse)[] {
    // On a slow link, the rest of a report can come after its first byte was taken for the key.
    const input = (this.#gaveUpOnEscape && chunk.startsWith('[<') ? ESC : this.#held) + chunk;
    this.#gaveUpOnEscape = false;
    this.#held = UNFINISHED.exec(input)?.[0] ?? '';
    const parts = input.slice(0, input.length - this.#held.length).split(SEQUENCE);
    return parts.flatMap((part, index): string | Mouse | [] => {
      if (part === PASTE_START || part === PASTE_END) this.#isInPaste = part === PASTE_START;
      if (this.#isInPaste || part === PASTE_END) return part || [];
      return (index % 2 === 0 ? spellEscapes(part) : this.#actionOf(part)) || [];
    });
  }

  /** Nothing has followed the Escape that is held, so it was the key. */
  takeEscape(): string {
    const keys = spellEscapes(this.#held);
    this.#held = '';
    this.#gaveUpOnEscape = true;
    return keys;
  }

  // A click fires on release. If a press on "quit" ended the program, the release would be typed into the shell.
  #actionOf(report: string): Mouse | undefined {
    const decoded = decode(report);
    const pressed = this.#pressed;
    if (!decoded) return undefined;
    const { button, ...point } = decoded;
    this.#pressed = button === LEFT ? point : undefined;
    if (button === WHEEL_UP || button === WHEEL_DOWN)
      return { ...point, action: button === WHEEL_UP ? 'wheel-up' : 'wheel-down' };
    if (button !== RELEASE || !pressed) return undefined;
    const hasStayed = pressed.row === point.row && Math.abs(pressed.column - point.column) <= 1;
    return { ...pressed, action: hasStayed ? 'click' : 'drag' };
  }
}
