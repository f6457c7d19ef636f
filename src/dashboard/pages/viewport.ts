/** A part of a page. Its lines are computed only when it comes into view, which keeps huge pages fast. */
export interface Block {
  key: string;
  lines(): string[];
}

/** A scroll position: the top line in view. It is relative to a block, so other blocks can come and go. */
export interface Anchor {
  key: string;
  line: number;
}

export interface Scrollable {
  blocks: Block[];
  /** What is in view until the user scrolls. With 'end', the view follows new lines, like `tail -f`. */
  restsAt: 'start' | 'end';
}

export interface Viewport {
  lines: string[];
  /** The blocks that have a line in view. */
  keys: string[];
  top: Anchor;
  atStart: boolean;
  atEnd: boolean;
}

/** A number of lines or rows, or all the way. */
export type Distance = number | 'start' | 'end';

type Place = [block: number, line: number];

export function fixedBlock(key: string, lines: string[]): Block {
  return { key, lines: () => lines };
}

/** Starts each line of the blocks with `prefix`. */
export function prefixed(prefix: string, blocks: Block[]): Block[] {
  return blocks.map((block) => ({ key: block.key, lines: () => block.lines().map((line) => prefix + line) }));
}

const heightOf = (blocks: Block[], index: number): number => blocks[index]?.lines().length ?? 0;

function moved(blocks: Block[], [block, line]: Place, by: number): Place {
  let [index, offset] = [block, line + by];
  while (offset < 0 && index > 0) offset += heightOf(blocks, --index);
  while (index < blocks.length && offset >= heightOf(blocks, index)) offset -= heightOf(blocks, index++);
  return [index, Math.max(0, offset)];
}

const isBefore = (a: Place, b: Place): boolean => a[0] < b[0] || (a[0] === b[0] && a[1] < b[1]);

/** The top line in view, and the `last` line that can be on top without leaving space below. */
function places(
  { blocks, restsAt }: Scrollable,
  anchor: Anchor | undefined,
  height: number,
): { top: Place; last: Place } {
  const last = moved(blocks, [blocks.length, 0], -height);
  if (!anchor && restsAt === 'end') return { top: last, last };
  const index = blocks.findIndex((block) => block.key === anchor?.key);
  const top = moved(blocks, anchor && index >= 0 ? [index, anchor.line] : [0, 0], 0);
  return { top: isBefore(top, last) ? top : last, last };
}

export function viewportOf(page: Scrollable, anchor: Anchor | undefined, height: number): Viewport {
  const { top, last } = places(page, anchor, height);
  const lines: string[] = [];
  const keys: string[] = [];
  for (let [index, from] = top; index < page.blocks.length && lines.length < height; index++, from = 0) {
    const block = page.blocks[index] as Block;
    lines.push(...block.lines().slice(from, from + height - lines.length));
    keys.push(block.key);
  }
  return {
    lines,
    keys,
    top: { key: keys[0] ?? '', line: top[1] },
    atStart: !isBefore(moved(page.blocks, [0, 0], 0), top),
    atEnd: !isBefore(top, last),
  };
}

/** The anchor after scrolling. Undefined means that the page is back at its end, and follows new lines again. */
export function scrolled(
  page: Scrollable,
  anchor: Anchor | undefined,
  height: number,
  by: Distance,
): Anchor | undefined {
  const { top, last } = places(page, anchor, height);
  let wanted = last;
  if (by === 'start') wanted = moved(page.blocks, [0, 0], 0);
  else if (by !== 'end') wanted = moved(page.blocks, top, by);
  if (!isBefore(wanted, last) && page.restsAt === 'end') return undefined;
  const [index, line] = isBefore(wanted, last) ? wanted : last;
  return { key: page.blocks[index]?.key ?? '', line };
}
