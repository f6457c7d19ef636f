import { Box } from 'ink';
import type { ReactElement } from 'react';
import { useTheme } from '../../hooks/use-theme.ts';
import type { ChoiceEntry, SwitchEntry } from '../../src/dashboard/input/form.ts';
import type { FieldRow } from '../../src/dashboard/scene/form-layout.ts';
import { choiceView } from '../../src/dashboard/scene/form-layout.ts';
import type { PlacedDock } from '../../src/dashboard/scene/layout.ts';
import { textWidthIn } from '../../src/dashboard/scene/layout.ts';
import { fit } from '../../src/dashboard/text/width.ts';
import { Lines } from '../lines.tsx';
import { DialogBox } from './dialog-box.tsx';
import { TextInput } from './text-input.tsx';

/** Radio buttons, which wrap at `width` and scroll to keep the chosen one within `height` lines. */
function Choice({ field, width, height }: { field: ChoiceEntry; width: number; height: number }): ReactElement {
  const { lines, top } = choiceView(field, width, height, useTheme().theme);
  return <Lines lines={lines.slice(top, top + height)} width={width} />;
}

/** A checkbox, with what it does beside it. */
function Switch({ field: { on, help }, width }: { field: SwitchEntry; width: number }): ReactElement {
  const { theme } = useTheme();
  const line = on ? `${theme.bold(theme.accent('[x]'))} ${help}` : theme.muted(`[ ] ${help}`);
  return <Lines lines={[fit(line, width)]} width={width} />;
}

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
      {field.kind === 'choice' && <Choice field={field} {...room} />}
      {field.kind === 'switch' && <Switch field={field} width={room.width} />}
    </Box>
  );
}

/** Texts, choices and switches, one under another, and why the last try was refused. */
export function FormDialog({ rect, title, layout: { rows, error } }: PlacedDock<'form'>): ReactElement {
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
