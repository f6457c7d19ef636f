import { type History, isTurn, TURN_LINE } from './entries.ts';
import { EVENT_LINE, type Line, linesStarting } from './find-lines.ts';
import { bytesOf, historyBefore, linesBackwards } from './history-file.ts';
import { type Moment, momentsIn } from './timeline.ts';

/** More turns than the tallest screen shows. */
const PAGE_TURNS = 60;
const TURNS_HELD = 3 * PAGE_TURNS;

const lengthOf = ({ size, tail }: History): number => size + bytesOf(tail);

/** A sliding view of up to three pages of a history, which starts at its end. */
export class TranscriptPager {
  /** Oldest first. The array is replaced whenever the view changes. */
  moments: Moment[] = [];
  atEnd = true;
  #from = 0;
  #turnOffsets: number[] = [];
  /** The events from an offset to the end. One long after the view may amend a turn in it, or undo its reset. */
  #events: { from: number; lines: Line[] } | undefined;

  constructor(private history: History) {
    this.toEnd();
  }

  get atStart(): boolean {
    return this.#from === 0;
  }

  toStart(): void {
    this.#load(0);
  }

  toEnd(): void {
    this.#load(this.#pageBefore(lengthOf(this.history)));
  }

  earlier(): void {
    if (!this.atStart) this.#load(this.#pageBefore(this.#from));
  }

  later(): void {
    if (!this.atEnd) this.#load(this.#turnOffsets[PAGE_TURNS] ?? this.#from);
  }

  /** Moves the view to a turn. False if the history does not have it. */
  toTurn(turnId: string): boolean {
    const isHeld = (): boolean => this.moments.some((moment) => isTurn(moment) && moment.turn_id === turnId);
    if (isHeld()) return true;
    const [line] = linesStarting(this.history, 0, `${TURN_LINE}:${JSON.stringify(turnId)}`);
    if (line) this.#load(this.#pageBefore(line.at));
    return isHeld();
  }

  /** Applies a change to the chat. The view stays where it is, unless `toEnd` is set or turns were erased. */
  follow(history: History, toEnd: boolean): void {
    const wasErased = lengthOf(history) < lengthOf(this.history);
    this.history = history;
    this.#events = undefined;
    if (toEnd || wasErased) this.toEnd();
    else this.#load(this.#from);
  }

  #pageBefore(offset: number): number {
    let from = offset;
    let turns = 0;
    for (const line of linesBackwards(historyBefore(this.history, offset))) {
      if (line.startsWith(TURN_LINE) && ++turns > PAGE_TURNS) return Math.max(0, from);
      from -= Buffer.byteLength(line) + 1;
    }
    return 0;
  }

  #eventsFrom(offset: number): string[] {
    if (!this.#events || this.#events.from > offset) {
      const known = this.#events ?? { from: lengthOf(this.history), lines: [] };
      const added = linesStarting(historyBefore(this.history, known.from), offset, EVENT_LINE);
      this.#events = { from: offset, lines: [...added, ...known.lines] };
    }
    return this.#events.lines.flatMap(({ at, text }) => (at >= offset ? text : []));
  }

  #load(from: number): void {
    const lines: string[] = [];
    let end: number | undefined;
    this.#turnOffsets = [];
    for (const { at, text } of linesStarting(this.history, from, '{')) {
      if (text.startsWith(TURN_LINE) && this.#turnOffsets.push(at) > TURNS_HELD) {
        end = at;
        break;
      }
      lines.push(text);
    }
    // Later events go first, so that their undos and amendments apply. Their own resets are then cut off.
    const later = end === undefined ? [] : this.#eventsFrom(end).reverse();
    const laterResets = [...momentsIn(later)].length;
    this.moments = [...momentsIn([...later, ...lines.reverse()])].slice(laterResets).reverse();
    this.#from = from;
    this.atEnd = end === undefined;
  }
}
