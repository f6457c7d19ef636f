import { memo, type ReactElement } from 'react';
import { useTheme } from '../hooks/use-theme.ts';
import { withCommas } from '../src/base/text.ts';
import { fit, textWidth } from '../src/dashboard/text/width.ts';
import { Lines } from './lines.tsx';

interface HeaderProps {
  /** The same counts in ever fewer words. The first that fits is shown. */
  summaries: readonly string[];
  /** How many things need the person. */
  waiting: number;
  /** Each adds its badge. */
  demo: boolean;
  readOnly: boolean;
  /** The columns of the screen. */
  width: number;
}

/** In a narrower header, what needs the person is only a number. */
const WORDY_COLUMNS = 60;

/** The top line: the program's name, its heartbeat and counts, and what needs the person. */
export const Header = memo(function Header({
  summaries: choices,
  waiting,
  demo,
  readOnly,
  width,
}: HeaderProps): ReactElement {
  const { theme } = useTheme();
  const badge = (word: string): string => theme.inverse(theme.bold(` ${word} `));
  const name = [
    ` ${theme.bold(theme.accent('arka'))}`,
    demo && theme.warn(badge('DEMO')),
    readOnly && badge('READ-ONLY'),
  ];
  const start = `${name.filter(Boolean).join(' ')}  `;
  const need = width < WORDY_COLUMNS ? '' : ` need${waiting === 1 ? 's' : ''} you`;
  const end = waiting > 0 ? `  ${theme.bold(theme.warn(`! ${withCommas(waiting)}${need}`))} ` : ' ';
  const room = width - textWidth(start + end);
  const summary = fit(choices.find((choice) => textWidth(choice) <= room) ?? choices.at(-1) ?? '', room);
  return <Lines lines={[start + summary + end]} width={width} />;
});
