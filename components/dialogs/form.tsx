import { Box } from 'ink';
import type { ReactElement } from 'react';
import { useTheme } from '../../hooks/use-theme.ts';
import type { FieldRow, FormLayout } from '../../src/dashboard/scene/form-layout.ts';
import { textWidthIn } from '../../src/dashboard/scene/layout.ts';
import { Lines } from '../lines.tsx';
import { Choice } from './choice.tsx';
import { DialogBox, type DialogBoxProps } from './dialog-box.tsx';
import { Switch } from './switch.tsx';
import { TextInput } from './text-input.tsx';

/** A label, and the widget for the field's kind. */
function Field({ field, active, indent, height, width }: FieldRow & { width: number }): ReactElement {
  const { theme } = useTheme();
  const label = active ? theme.muted(field.label.padEnd(indent - 2)) + theme.accent('›') : theme.muted(field.label);
  const room = { width: Math.max(2, width - indent), height };
  return (
    <Box height={height} flexShrink={0}>
      <Lines lines={[label]} width={indent} />
      {field.kind === 'text' && (
        <TextInput value={field.value} placeholder={field.placeholder} isActive={active} {...room} />
      )}
      {field.kind === 'choice' && <Choice options={field.options} index={field.index} {...room} />}
      {field.kind === 'switch' && <Switch on={field.on} help={field.help} width={room.width} />}
    </Box>
  );
}

interface FormDialogProps extends Pick<DialogBoxProps, 'rect' | 'title'> {
  /** The fields and the error, as `formLayout` has shared the lines among them. */
  layout: FormLayout;
}

/** Texts, choices and switches, one under another, and why the last try was refused. */
export function FormDialog({ rect, title, layout: { rows, error } }: FormDialogProps): ReactElement {
  const { theme } = useTheme();
  const width = textWidthIn(rect);
  return (
    <DialogBox rect={rect} title={title}>
      {rows.map((row) => (
        <Field key={row.field.label} {...row} width={width} />
      ))}
      <Lines lines={error.map((line, index) => (index === 0 ? theme.bad('✗ ') : '  ') + line)} width={width} />
    </DialogBox>
  );
}
