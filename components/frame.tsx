import { Box } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import { useTheme } from '../hooks/use-theme.ts';
import type { Rect } from '../src/dashboard/scene/layout.ts';
import type { Paint } from '../src/dashboard/text/theme.ts';
import { fit, textWidth } from '../src/dashboard/text/width.ts';
import { FittedLines } from './lines.tsx';

/** The size includes the border, and children must fit inside it. With a height of 1, only the title is drawn. */
interface FrameProps extends Rect {
  /** Set into the left of the top border, and cut if it is too long. */
  title?: string;
  /** Set into the right of the top border, when it fits beside the title. */
  note?: string;
  /** Marks the border without colour: bold, or `=` in ASCII. */
  focused?: boolean;
  /** By default the theme's accent when focused, and muted otherwise. */
  paintBorder?: Paint;
  /** Each is `width - 2` columns wide. They are drawn with the border as one node, which is fastest for Ink. */
  lines?: readonly string[];
  /** Laid out under `lines`. */
  children?: ReactNode;
}

const ROUNDED = { top: ['╭', '╮'], bottom: ['╰', '╯'], rule: '─', side: '│', ellipsis: '…' } as const;

const ASCII = { top: ['+', '+'], bottom: ['+', '+'], rule: '-', side: '|', ellipsis: '~' } as const;

const ASCII_FOCUSED = { ...ASCII, rule: '=' } as const;

/** A label takes a space on each side and one stretch of rule towards its corner. */
const LABEL_MARGIN = 3;

type Edges = [top: string, side: string, bottom: string];

/** The painted border: its top line, with the title and the note, one piece of its side, and its bottom line. */
function edgesOf(props: FrameProps, paintBorder: Paint, ascii: boolean): Edges {
  const { width, height, title = '', note = '', focused } = props;
  const asciiGlyphs = focused ? ASCII_FOCUSED : ASCII;
  const { bottom, rule, side, ellipsis, ...glyphs } = ascii ? asciiGlyphs : ROUNDED;
  const top = height === 1 ? ([rule, rule] as const) : glyphs.top;
  const paint = (text: string): string => paintBorder(focused && !ascii ? `\x1b[1m${text}\x1b[22m` : text);
  const inner = width - 2;
  const titleWidth = Math.min(textWidth(title), inner - LABEL_MARGIN - 1);
  const start = titleWidth > 0 ? `${paint(top[0] + rule)} ${fit(title, titleWidth, { ellipsis })} ` : paint(top[0]);
  const noteFits = note !== '' && textWidth(start) + textWidth(note) + LABEL_MARGIN <= inner;
  const end = noteFits ? ` ${note} ${paint(rule + top[1])}` : paint(top[1]);
  return [
    start + paint(rule.repeat(width - textWidth(start) - textWidth(end))) + end,
    paint(side),
    paint(bottom[0] + rule.repeat(inner) + bottom[1]),
  ];
}

/** A box at a fixed place on the screen. Ink's own border can hold no title, so this one is made of text. */
export function Frame(props: FrameProps): ReactElement | null {
  const { theme, ascii } = useTheme();
  const { left, top, width, height, focused, lines = [], children } = props;
  if (width < 2 || height < 1) return null;
  const [above, side, below] = edgesOf(props, props.paintBorder ?? (focused ? theme.accent : theme.muted), ascii);
  const place = { position: 'absolute', left, top } as const;
  if (height === 1) return <FittedLines lines={[above]} width={width} place={place} />;
  const count = children ? Math.min(lines.length, height - 2) : height - 2;
  const blank = ' '.repeat(width - 2);
  const rows = [above];
  for (let row = 0; row < count; row++) rows.push(side + (lines[row] ?? blank) + side);
  if (!children) return <FittedLines lines={[...rows, below]} width={width} place={place} />;
  const sides = new Array<string>(height - 2 - count).fill(side);
  return (
    <Box {...place} width={width} height={height} flexDirection="column">
      <FittedLines lines={rows} width={width} />
      <Box height={sides.length} flexShrink={0}>
        <FittedLines lines={sides} width={1} />
        <Box width={width - 2} flexShrink={0} flexDirection="column">
          {children}
        </Box>
        <FittedLines lines={sides} width={1} />
      </Box>
      <FittedLines lines={[below]} width={width} />
    </Box>
  );
}
