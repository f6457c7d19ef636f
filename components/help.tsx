import { Box } from 'ink';
import type { ReactElement } from 'react';
import { useTheme } from '../hooks/use-theme.ts';
import type { HelpLine } from '../src/dashboard/pages/page.ts';
import { Lines } from './lines.tsx';

interface HelpProps {
  /** Side by side, each from its first line. */
  columns: readonly HelpLine[][];
  /** How many lines have scrolled off the top. */
  top: number;
  /** The room for all the columns. */
  width: number;
  height: number;
}

/** Every key, under the name of the place where it works. */
export function Help({ columns, top, width, height }: HelpProps): ReactElement {
  const { theme } = useTheme();
  const draw = (line: HelpLine): string =>
    'heading' in line ? theme.bold(line.heading) : theme.accent(line.keys) + line.help;
  return (
    <Box paddingLeft={1}>
      {columns.map((lines, index) => (
        <Lines
          // biome-ignore lint/suspicious/noArrayIndexKey: a column is nothing but its place
          key={index}
          lines={lines.slice(top, top + height).map(draw)}
          width={Math.floor(width / columns.length)}
        />
      ))}
    </Box>
  );
}
