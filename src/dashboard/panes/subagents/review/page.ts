import { plural } from '../../../../base/text.ts';
import type { RunChanges } from '../../../../runs/isolation/changes.ts';
import type { ChangedFile } from '../../../../runs/isolation/file-changes.ts';
import { isActive, type Run } from '../../../../runs/run.ts';
import { memoFor } from '../../../memo.ts';
import { type Page, type PageLook, plainPage } from '../../../pages/page.ts';
import { type Block, fixedBlock } from '../../../pages/viewport.ts';
import type { Selection } from '../../../situation.ts';
import { diffBlocks } from '../../../text/diff.ts';
import { dotted, hanging, safeLine, safeText, shortId } from '../../../text/format.ts';
import type { Theme } from '../../../text/theme.ts';
import { fit, wrap } from '../../../text/width.ts';
import { countsCell, projectOf, reviewState } from '../run-words.ts';
import { selectedRun } from '../selected-run.ts';
import type { Review } from './review.ts';

/** The lines above the first hunk that only repeat the file's name. */
const NAMING =
  /^(?:diff --git|index|---|\+\+\+|similarity index|rename from|rename to|(?:new|deleted) file mode 100644$|Binary files)/;

const KINDS = {
  added: ['A', 'good'],
  changed: ['M', 'warn'],
  deleted: ['D', 'bad'],
  renamed: ['R', 'accent'],
} as const;

export const fileKey = (index: number): string => `file ${index}`;

function fileLines(file: ChangedFile, name: Theme['bold'], { theme, width }: PageLook): string[] {
  const [letter, tone] = KINDS[file.kind];
  const path = safeLine(file.from ? `${file.from} → ${file.path}` : file.path);
  const size = file.binary ? theme.muted('binary') : countsCell(file, theme);
  return hanging(`${theme[tone](letter)} `, `${name(path)}  ${size}`, width);
}

function withoutNaming(diff: string): string {
  const at = diff.indexOf('\n@@');
  const heading = (at < 0 ? diff : diff.slice(0, at)).split('\n').filter((line) => !NAMING.test(line));
  return [...heading, ...(at < 0 ? [] : [diff.slice(at + 1)])].join('\n');
}

function fileBlocks(file: ChangedFile, index: number, look: PageLook): Block[] {
  const { theme, width } = look;
  const key = fileKey(index);
  return [
    { key, lines: () => [theme.muted('─'.repeat(width)), ...fileLines(file, theme.bold, look)] },
    ...diffBlocks(key, withoutNaming(file.diff), { theme, width, file: file.path }),
  ];
}

function changeBlocks({ files, leftOut }: RunChanges, look: PageLook): Block[] {
  const { theme, width } = look;
  const listed = files.length > 1 ? files : [];
  return [
    ...listed.map((file, index) => ({ key: `listed ${index}`, lines: () => fileLines(file, String, look) })),
    ...leftOut.map((text, index) => ({
      key: `left out ${index}`,
      lines: () => hanging(theme.warn('! '), `Never applied: ${safeLine(text)}`, width),
    })),
    ...files.flatMap((file, index) => fileBlocks(file, index, look)),
  ];
}

function summary(run: Run, { files }: RunChanges, { theme }: PageLook): string {
  const sum = (side: 'added' | 'removed'): number => files.reduce((total, file) => total + file[side], 0);
  return dotted(
    theme,
    `${countsCell({ added: sum('added'), removed: sum('removed') }, theme)} in ${plural(files.length, 'file')}`,
    theme.muted(run.isolation ? `in a copy of ${projectOf(run)}` : `in place, in ${projectOf(run)}`),
    isActive(run) ? theme.warn('so far: it has not ended') : run.isolation && reviewState(run),
  );
}

function nothingToShow(run: Run): string {
  if (run.changes?.review === 'discarded') return 'Its changes were discarded.';
  return run.isolation
    ? 'It has changed nothing.'
    : 'Its file tools have changed nothing. What commands and other programs change in place is not tracked.';
}

export function reviewPage(selection: Selection, look: PageLook, review: Review | undefined): Page {
  const { theme, width } = look;
  const run = selectedRun(selection);
  if (!run) return plainPage('Review', width, ['This sub-agent is gone.']);
  const { changes, kept, problem } = review ?? {};
  const page = { title: `Review ${shortId(run.id)}`, restsAt: 'start' } as const;
  const task = theme.bold(fit(safeLine(run.task), width));
  if (!changes || changes.files.length + changes.leftOut.length === 0) {
    const state = changes ? nothingToShow(run) : theme.muted('Reading…');
    const words = problem ? theme.bad(safeText(problem)) : state;
    return { ...page, head: [task, ''], blocks: [fixedBlock('words', wrap(words, width))] };
  }
  return {
    ...page,
    ...memoFor(changes, [width, theme, run], () => ({
      head: [task, fit(summary(run, changes, look), width)],
      blocks: [
        fixedBlock('kept', kept ? wrap(theme.muted(safeText(kept)), width) : []),
        ...changeBlocks(changes, look),
      ],
    })),
  };
}
