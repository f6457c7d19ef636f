import { Box, Text } from 'ink';
import type { ReactElement } from 'react';
import { useCaret } from '../../hooks/use-caret.ts';
import { useTheme } from '../../hooks/use-theme.ts';
import type { TextField } from '../../src/dashboard/input/text-field.ts';
import { fieldLines } from '../../src/dashboard/input/text-field-lines.ts';
import { fit } from '../../src/dashboard/text/width.ts';
import { Lines } from '../lines.tsx';

interface TextInputProps {
  /** The text and its cursor. Keys change it in the store, through `edited`. */
  value: TextField;
  /** Shown while there is no text. */
  placeholder: string;
  /** Comes before the text, within `width`. */
  prompt?: string;
  /** The text wraps at `width`, and scrolls to keep its cursor within `height` lines. */
  width: number;
  height?: number;
  /** Whether it has the terminal's cursor. */
  isActive?: boolean;
}

/** Draws a text field. The store handles its keys, so that keys which arrive between renders keep their order. */
export function TextInput({
  value,
  placeholder,
  prompt = '',
  width,
  height = 1,
  isActive = true,
}: TextInputProps): ReactElement {
  const { theme } = useTheme();
  const room = Math.max(2, width - prompt.length);
  const { lines, caret } = fieldLines(value, room, height);
  const box = useCaret(isActive ? { ...caret, column: caret.column + prompt.length } : undefined);
  return (
    <Box ref={box} flexShrink={0}>
      {prompt && <Text>{theme.accent(prompt)}</Text>}
      <Lines
        lines={value.text === '' ? [fit((isActive ? ' ' : '') + theme.muted(placeholder), room)] : lines}
        width={room}
      />
    </Box>
  );
}
