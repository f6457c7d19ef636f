import { Box, type BoxProps, Transform } from 'ink';
import { type ReactElement, useMemo } from 'react';
import { fit } from '../src/dashboard/text/width.ts';

interface LinesProps {
  /** They may contain colour codes, but no newline. */
  lines: readonly string[];
  /** The columns that each line takes. */
  width: number;
}

/** One row for each line, padded or cut to `width`. */
export function Lines({ lines, width }: LinesProps): ReactElement | null {
  const fitted = useMemo(() => lines.map((line) => fit(line, width, { ellipsis: '' })), [lines, width]);
  return <FittedLines lines={fitted} width={width} />;
}

interface FittedLinesProps extends LinesProps {
  /** For absolute positioning. */
  place?: Pick<BoxProps, 'position' | 'left' | 'top'>;
}

/**
 * Lines that are `width` columns wide already. Ink lays out blank rows and a `Transform` fills them in, so a change of
 * text needs no new layout.
 */
export function FittedLines({ lines, width, place }: FittedLinesProps): ReactElement | null {
  if (lines.length === 0) return null;
  return (
    <Box {...place} flexShrink={0} width={width} height={lines.length}>
      <Transform
        transform={(_blank, row): string => lines[row] ?? ''}
      >{`${' \n'.repeat(lines.length - 1)} `}</Transform>
    </Box>
  );
}
