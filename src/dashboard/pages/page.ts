import type { Binding } from '../binding.ts';
import type { Look } from '../list.ts';
import type { Rows } from '../text/cells.ts';
import { wrap } from '../text/width.ts';
import { fixedBlock, type Scrollable } from './viewport.ts';

/** The loaded part of a transcript or log that is too long for memory. Scrolling to its edge loads more. */
export interface SlidingWindow {
  atStart: boolean;
  atEnd: boolean;
  toStart(): void;
  toEnd(): void;
  earlier(): void;
  later(): void;
}

/** One line of a column of the help. */
export type HelpLine = { heading: string } | { keys: string; help: string };

/** What the detail pane shows. */
export interface Page extends Scrollable {
  title: string;
  note?: string;
  /** A fixed header, above the part that scrolls. */
  head?: string[];
  window?: SlidingWindow;
  /** More is being written, so the title says whether the view follows it. */
  live?: boolean;
  /** Text to mark wherever it shows. */
  highlight?: string;
  /** Drawn by the `Help` component, in place of the blocks' lines. */
  helpColumns?: HelpLine[][];
  /** Drawn by the `Table` component under the head, in place of the blocks' lines. */
  table?: Pick<Rows, 'columns' | 'rows'>;
}

export type PageLook = Look & { width: number; keymap: readonly Binding[] };

/** A page of lines that are short enough to lay out at once. Each is wrapped if it needs to be. */
export function plainPage(title: string, width: number, lines: (string | string[] | false | undefined)[]): Page {
  const rows = lines.flat().flatMap((line) => (typeof line === 'string' ? wrap(line, width) : []));
  return { title, restsAt: 'start', blocks: [fixedBlock('all', rows)] };
}
