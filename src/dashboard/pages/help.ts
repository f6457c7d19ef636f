import type { Binding } from '../binding.ts';
import { keyLabel } from '../input/keys.ts';
import { FIELD_KEYS } from '../input/text-field.ts';
import type { PaneList } from '../list.ts';
import type { FullPage } from '../pane.ts';
import type { Selection } from '../situation.ts';
import type { PaneId } from '../state.ts';
import { safeLine } from '../text/format.ts';
import { fit, textWidth, wrap } from '../text/width.ts';
import type { HelpLine, Page, PageLook } from './page.ts';
import { fixedBlock } from './viewport.ts';

const HELP_COLUMN = 52;

export interface HelpSection {
  title: string;
  rows: { keys: readonly string[]; help: string; id?: string; command?: string }[];
}

/** The keys, grouped by where they work, with the pane `first` on top. The key reference is generated from this too. */
export function helpSections(keymap: readonly Binding[], lists: readonly PaneList[], first: PaneId): HelpSection[] {
  const ofPane = ({ id, title }: PaneList): HelpSection => ({
    title,
    rows: keymap.filter(({ panes }) => panes?.includes(id)),
  });
  const ofPages = keymap.filter(({ page }) => page);
  const pageTitles = [...new Set(ofPages.map(({ scope = '' }) => scope))];
  return [
    ...lists.filter(({ id }) => id === first).map(ofPane),
    { title: 'Anywhere', rows: keymap.filter(({ scope, motion }) => !scope && !motion) },
    { title: 'Moving', rows: keymap.filter(({ scope, motion }) => !scope && motion) },
    ...lists.filter(({ id }) => id !== first).map(ofPane),
    ...pageTitles.map((title) => ({ title, rows: ofPages.filter(({ scope }) => scope === title) })),
    { title: 'In a text field', rows: FIELD_KEYS },
  ];
}

function sectionLines({ title, rows }: HelpSection, width: number): HelpLine[] {
  const labels = rows.map(({ keys }) => safeLine(keys.slice(0, 2).map(keyLabel).join(' ')));
  const keyWidth = Math.max(5, ...labels.map(textWidth)) + 2;
  const lines = rows.flatMap(({ help }, index) =>
    wrap(help, width - keyWidth).map((line, row) => ({
      keys: fit(row === 0 ? (labels[index] ?? '') : '', keyWidth),
      help: line,
    })),
  );
  return [{ heading: title }, ...lines, { heading: '' }];
}

function keysInColumns({ ui, lists }: Selection, { keymap, width, key }: PageLook): Page {
  const count = Math.max(1, Math.floor(width / HELP_COLUMN));
  const specs = [...lists.values()].map(({ spec }) => spec);
  const sections = helpSections(keymap, specs, ui.pane);
  // Each section goes whole into the shortest column, so that the first sections are all near the top.
  const columns = Array.from({ length: count }, (): HelpLine[] => []);
  const listed = new Set<unknown>();
  for (const { title, rows: all } of sections) {
    // A key that two panes share is listed under the first.
    const rows = all.filter((row) => !listed.has(row) && listed.add(row));
    if (rows.length === 0) continue;
    const shortest = columns.reduce((least, column) => (column.length < least.length ? column : least));
    shortest.push(...sectionLines({ title, rows }, Math.floor(width / count) - 2));
  }
  const height = Math.max(...columns.map(({ length }) => length));
  return {
    title: 'Keys',
    note: key('palette', 'searches them'),
    restsAt: 'start',
    // The blank lines only give the page its height for scrolling. The `Help` component draws the columns.
    blocks: [fixedBlock('all', new Array<string>(height).fill(''))],
    helpColumns: columns,
  };
}

export const helpPage: FullPage = { id: 'help', title: 'Keys', covers: true, detail: { page: keysInColumns } };
