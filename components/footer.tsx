import { Box, Text } from 'ink';
import { memo, type ReactElement } from 'react';
import { useTheme } from '../hooks/use-theme.ts';
import { type FooterView, hintsWidth } from '../src/dashboard/scene/footer.ts';
import { safeLine } from '../src/dashboard/text/format.ts';
import { fit } from '../src/dashboard/text/width.ts';
import { TextInput } from './dialogs/text-input.tsx';
import { Lines } from './lines.tsx';

/** A key, and what it does. */
function KeyHint({ keys, label }: { keys: string; label: string }): ReactElement {
  const { theme } = useTheme();
  return <Text>{` ${theme.bold(theme.accent(keys))} ${label} `}</Text>;
}

/** The scene makes its hints anew for each frame, and they seldom differ, so they are compared by value. */
const KeyHints = memo(
  function KeyHints({ hints }: Pick<FooterView, 'hints'>): ReactElement {
    return (
      <Text wrap="truncate">
        {hints.map(({ key, label }) => (
          <KeyHint key={key + label} keys={key} label={label} />
        ))}
      </Text>
    );
  },
  (before, after) => JSON.stringify(before) === JSON.stringify(after),
);

interface FooterProps extends FooterView {
  /** The columns of the screen. */
  width: number;
}

/** The bottom line: the keys that work now, after the filter's field or what has just happened. */
export function Footer({ filter, notice, hints, width }: FooterProps): ReactElement {
  const { theme } = useTheme();
  const room = Math.max(0, width - hintsWidth(hints));
  const mark = notice?.tone === 'done' ? theme.good('✓') : theme.warn('•');
  return (
    <Box height={1} width={width}>
      {filter && <TextInput {...filter} prompt=" / " width={room} />}
      {notice && <Lines lines={[fit(` ${mark} ${safeLine(notice.text)}`, room)]} width={room} />}
      <KeyHints hints={hints} />
    </Box>
  );
}
