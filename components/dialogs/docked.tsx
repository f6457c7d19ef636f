import type { ReactElement } from 'react';
import { textWidthIn } from '../../src/dashboard/scene/layout.ts';
import type { Scene } from '../../src/dashboard/scene/scene.ts';
import { Lines } from '../lines.tsx';
import { CommandList } from './command-list.tsx';
import { ConfirmationDialog } from './confirmation.tsx';
import { DialogBox } from './dialog-box.tsx';
import { FormDialog } from './form.tsx';

interface DockedProps {
  /** What to show, and where. */
  dock: NonNullable<Scene['dock']>;
}

/** The dialog or refusal under the detail pane. */
export function Docked({ dock }: DockedProps): ReactElement {
  switch (dock.kind) {
    case 'form':
      return <FormDialog {...dock} />;
    case 'palette':
      return <CommandList {...dock} />;
    case 'confirmation':
      return <ConfirmationDialog {...dock} />;
    case 'refusal':
      return (
        <DialogBox rect={dock.rect} title="Not done" tone="bad">
          <Lines lines={dock.lines} width={textWidthIn(dock.rect)} />
        </DialogBox>
      );
  }
}
