import { Box, Transform } from 'ink';
import type { ReactElement } from 'react';
import { fit } from '../src/dashboard/text/width.ts';

interface LinesProps {
  /** They may be painted, and hold no newline. */
  lines: readonly string[];
  /** The columns that each line takes. */
  width: number;
  /** Blank columns on the left, within `width`. */
  margin?: number;
}

/** One row for each line, padded or cut to `width`. */
export function Lines({ lines, width, margin = 0 }: LinesProps): ReactElement | null {
  // The lines are fitted already. As a transform of blank rows they cost Ink one node, and no new layout for new text.
  const draw = (_blank: string, row: number): string => fit(' '.repeat(margin) + lines[row], width, { ellipsis: '' });
  if (lines.length === 0) return null;
  return (
    <Box flexShrink={0} width={width} height={lines.length}>
      <Transform transform={draw}>{`${' \n'.repeat(lines.length - 1)} `}</Transform>
    </Box>
  );
}
