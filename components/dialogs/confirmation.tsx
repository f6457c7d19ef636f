import { Text } from 'ink';
import type { ReactElement } from 'react';
import { useTheme } from '../../hooks/use-theme.ts';
import { CONFIRMATION_HINTS } from '../../src/dashboard/scene/footer.ts';
import type { PlacedDock } from '../../src/dashboard/scene/layout.ts';
import { textWidthIn } from '../../src/dashboard/scene/layout.ts';
import { dotted } from '../../src/dashboard/text/format.ts';
import { Lines } from '../lines.tsx';
import { DialogBox } from './dialog-box.tsx';

/** Asks for a yes or a no. The two keys are shown if a line is left for them. */
export function ConfirmationDialog({ rect, lines }: PlacedDock<'confirmation'>): ReactElement {
  const { theme } = useTheme();
  return (
    <DialogBox rect={rect} title="Are you sure?" tone="warn">
      <Lines lines={lines} width={textWidthIn(rect)} />
      {lines.length < rect.height - 2 && (
        <Text>{dotted(theme, ...CONFIRMATION_HINTS.map(({ key, label }) => `${theme.accent(key)} ${label}`))}</Text>
      )}
    </DialogBox>
  );
}
