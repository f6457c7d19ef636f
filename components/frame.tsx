import { Box, Text, Transform } from 'ink';
import { memo, type ReactElement, type ReactNode } from 'react';
import { useTheme } from '../hooks/use-theme.ts';
import type { Paint } from '../src/dashboard/text/theme.ts';
import { fit, textWidth } from '../src/dashboard/text/width.ts';

export interface FrameProps {
  /** From the corner of the screen. */
  left: number;
  top: number;
  /** Outer size. Children get two columns and two rows less, and must not need more. */
  width: number;
  height: number;
  /** Set into the left of the top border, and cut if it is too long. */
  title?: string;
  /** Set into the right of the top border, when it fits beside the title. */
  note?: string;
  /** Marks the border without colour: bold, or `=` in ASCII. */
  focused?: boolean;
  /** By default the theme's accent when focused, and muted otherwise. */
  paintBorder?: Paint;
  /** Blanks what lies under the frame, for a dialog whose lines do not fill it. */
  opaque?: boolean;
  children?: ReactNode;
}

const ROUNDED = { top: ['╭', '╮'], bottom: ['╰', '╯'], rule: '─', side: '│', ellipsis: '…' } as const;

const ASCII = { top: ['+', '+'], bottom: ['+', '+'], rule: '-', side: '|', ellipsis: '~' } as const;

const ASCII_FOCUSED = { ...ASCII, rule: '=' } as const;

/** A label takes a space on each side and one stretch of rule towards its corner. */
const LABEL_MARGIN = 3;

type BorderProps = Omit<FrameProps, 'left' | 'top' | 'children'>;

const Border = memo(function Border(props: BorderProps): ReactElement {
  const { theme, ascii } = useTheme();
  const { width, height, title = '', note = '', focused, opaque } = props;
  const { paintBorder = focused ? theme.accent : theme.muted } = props;
  const { top, bottom, rule, side, ellipsis } = ascii ? (focused ? ASCII_FOCUSED : ASCII) : ROUNDED;
  const paint = (text: string): string => paintBorder(focused && !ascii ? `\x1b[1m${text}\x1b[22m` : text);
  const inner = width - 2;

  const titleWidth = Math.min(textWidth(title), inner - LABEL_MARGIN - 1);
  const start = titleWidth > 0 ? `${paint(top[0] + rule)} ${fit(title, titleWidth, { ellipsis })} ` : paint(top[0]);
  const noteFits = note !== '' && textWidth(start) + textWidth(note) + LABEL_MARGIN <= inner;
  const end = noteFits ? ` ${note} ${paint(rule + top[1])}` : paint(top[1]);
  const column = (text: string): string => `${text}\n`.repeat(height - 2).slice(0, -1);

  return (
    <Box position="absolute" left={0} top={0} width={width} height={height} flexDirection="column">
      <Text>{start + paint(rule.repeat(width - textWidth(start) - textWidth(end))) + end}</Text>
      <Box height={height - 2} justifyContent="space-between">
        <Transform transform={paint}>{column(side)}</Transform>
        {opaque && <Text>{column(' '.repeat(inner))}</Text>}
        <Transform transform={paint}>{column(side)}</Transform>
      </Box>
      <Text>{paint(bottom[0] + rule.repeat(inner) + bottom[1])}</Text>
    </Box>
  );
});

/** A box at a fixed place on the screen. Ink's own border can hold no title, so this one is made of text. */
export function Frame({ left, top, children, ...border }: FrameProps): ReactElement | null {
  const { width, height } = border;
  if (width < 2 || height < 2) return null;
  return (
    <Box position="absolute" left={left} top={top} width={width} height={height} padding={1} flexDirection="column">
      <Border {...border} />
      {children}
    </Box>
  );
}
