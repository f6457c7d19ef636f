import type { ReactElement } from 'react';
import type { PlacedDock } from '../../src/dashboard/scene/layout.ts';
import { textWidthIn } from '../../src/dashboard/scene/layout.ts';
import { Lines } from '../lines.tsx';
import { CommandList } from './command-list.tsx';
import { ConfirmationDialog } from './confirmation.tsx';
import { DialogBox } from './dialog-box.tsx';
import { FormDialog } from './form.tsx';

/** The dialog or notice under the detail pane. */
export function Docked({ dock }: { dock: PlacedDock }): ReactElement {
  switch (dock.kind) {
    case 'form':
      return <FormDialog {...dock} />;
    case 'palette':
      return <CommandList {...dock} />;
    case 'confirmation':
      return <ConfirmationDialog {...dock} />;
    case 'notice':
      return (
        <DialogBox
          rect={dock.rect}
          title={dock.wasDone ? 'Done, with a warning' : 'Not done'}
          tone={dock.wasDone ? 'warn' : 'bad'}
        >
          <Lines lines={dock.lines} width={textWidthIn(dock.rect)} />
        </DialogBox>
      );
  }
}
