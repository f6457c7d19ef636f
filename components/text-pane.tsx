import type { ReactElement } from 'react';
import type { Rect } from '../src/dashboard/layout.ts';
import type { Paint } from '../src/dashboard/theme.ts';
import { Frame, Lines } from './frame.tsx';

interface TextPaneProps {
  rect: Rect;
  title: string;
  note?: string;
  lines: string[];
  focused: boolean;
  paintBorder: Paint;
  ascii: boolean;
}

/** The detail pane, and the box under it that holds forms and questions. */
export function TextPane({ rect, lines, ...frame }: TextPaneProps): ReactElement {
  return (
    <Frame {...rect} {...frame}>
      <Lines lines={lines} width={rect.width - 2} margin={1} />
    </Frame>
  );
}
