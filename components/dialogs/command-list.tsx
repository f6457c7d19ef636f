import { Text } from 'ink';
import type { ReactElement } from 'react';
import { useTheme } from '../../hooks/use-theme.ts';
import type { Binding } from '../../src/dashboard/binding.ts';
import { keyLabel } from '../../src/dashboard/input/keys.ts';
import type { PlacedDock } from '../../src/dashboard/scene/layout.ts';
import { textWidthIn } from '../../src/dashboard/scene/layout.ts';
import { safeLine } from '../../src/dashboard/text/format.ts';
import { fit } from '../../src/dashboard/text/width.ts';
import { DialogBox } from './dialog-box.tsx';
import { TextInput } from './text-input.tsx';

interface CommandProps {
  binding: Binding;
  isSelected: boolean;
  width: number;
}

const KEY_COLUMNS = 6;
const COMMAND_COLUMNS = [
  { from: 70, columns: 28 },
  { from: 44, columns: 19 },
];

/** The marker, the key, and the gap before the command. */
const FIXED_COLUMNS = 2 + KEY_COLUMNS + 1;

/** One binding on one line. A narrow line drops the pane's name, and then the command. */
function Command({ binding, isSelected, width }: CommandProps): ReactElement {
  const { theme } = useTheme();
  const commandWidth = COMMAND_COLUMNS.find(({ from }) => width >= from)?.columns ?? 0;
  const scopeWidth = width >= 100 ? 12 : 0;
  const line = [
    isSelected ? '▸ ' : '  ',
    theme.accent(fit(safeLine(keyLabel(binding.keys[0] ?? '')), KEY_COLUMNS)),
    theme.muted(fit(binding.scope ?? '', scopeWidth)),
    fit(binding.help, width - FIXED_COLUMNS - commandWidth - scopeWidth),
    ` ${theme.muted(fit(binding.command ?? '', commandWidth))}`,
  ].join('');
  return <Text>{isSelected ? theme.selected(line) : line}</Text>;
}

/** Finds a binding by its words, and shows its key and its command. */
export function CommandList({ rect, query, matches, index, top }: PlacedDock<'palette'>): ReactElement {
  const { theme } = useTheme();
  const [width, rows] = [textWidthIn(rect), rect.height - 3];
  return (
    <DialogBox rect={rect} title="Commands">
      <TextInput value={query} prompt=": " placeholder="Type to search" width={width} />
      {matches.slice(top, top + rows).map((binding, row) => (
        <Command key={binding.id} binding={binding} isSelected={top + row === index} width={width} />
      ))}
      {matches.length === 0 && rows > 0 && <Text>{theme.muted('No action matches.')}</Text>}
    </DialogBox>
  );
}
