import { Box } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import { useTheme } from '../../hooks/use-theme.ts';
import type { Rect } from '../../src/dashboard/scene/layout.ts';
import { Frame } from '../frame.tsx';

interface DialogBoxProps {
  /** Where it is, with its border. */
  rect: Rect;
  /** Set into the top border. */
  title: string;
  /** The colour of the border. */
  tone?: 'accent' | 'warn' | 'bad';
  /** They get `textWidthIn(rect)` columns. */
  children: ReactNode;
}

/** The frame that every dialog has. */
export function DialogBox({ rect, title, tone = 'accent', children }: DialogBoxProps): ReactElement {
  const { theme } = useTheme();
  return (
    <Frame {...rect} title={theme.bold(title)} focused paintBorder={theme[tone]}>
      <Box flexDirection="column" paddingLeft={1}>
        {children}
      </Box>
    </Frame>
  );
}
