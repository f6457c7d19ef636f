import { Box } from 'ink';
import { memo, type ReactElement } from 'react';
import { useTheme } from '../hooks/use-theme.ts';
import { type FooterView, hintsWidth } from '../src/dashboard/scene/footer.ts';
import { safeLine } from '../src/dashboard/text/format.ts';
import { fit } from '../src/dashboard/text/width.ts';
import { TextInput } from './dialogs/text-input.tsx';
import { Lines } from './lines.tsx';

interface FooterProps {
  /** The scene reuses it while it is unchanged, so that `memo` skips the render. */
  view: FooterView;
  /** The lines of the demo's guide, drawn above the footer. */
  tour: readonly string[];
  width: number;
}

/** The bottom line: the keys that work now, after the filter's field or what has just happened. */
export const Footer = memo(function Footer({ view, tour, width }: FooterProps): ReactElement {
  const { theme } = useTheme();
  const { filter, notice, hints } = view;
  const room = filter || notice ? Math.max(0, width - hintsWidth(hints)) : 0;
  const mark = notice?.tone === 'done' ? theme.good('✓') : theme.warn('•');
  const keys = hints.map(({ key, label }) => ` ${theme.bold(theme.accent(key))} ${label} `).join('');
  return (
    <Box flexDirection="column">
      <Lines lines={tour} width={width} />
      <Box height={1} width={width}>
        {filter && <TextInput {...filter} prompt=" / " width={room} />}
        {notice && <Lines lines={[fit(` ${mark} ${safeLine(notice.text)}`, room)]} width={room} />}
        <Lines lines={[keys]} width={width - room} />
      </Box>
    </Box>
  );
});
