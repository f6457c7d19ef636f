import { memo, type ReactElement } from 'react';
import { useTheme } from '../hooks/use-theme.ts';
import { withCommas } from '../src/base/text.ts';
import { fit, textWidth } from '../src/dashboard/text/width.ts';
import { Lines } from './lines.tsx';

interface HeaderProps {
  /** Alternative summaries, longest first. The first that fits is shown. */
  summaries: readonly string[];
  /** The number of entries in Needs you. */
  waiting: number;
  /** Each adds its badge. */
  demo: boolean;
  readOnly: boolean;
  width: number;
}

/** In a narrower header, "! 3 need you" is cut to "! 3". */
const WORDY_COLUMNS = 60;

/** The top line: the program's name, the heartbeat and the counts. */
export const Header = memo(function Header({ summaries, waiting, demo, readOnly, width }: HeaderProps): ReactElement {
  const { theme } = useTheme();
  const badge = (word: string): string => theme.inverse(theme.bold(` ${word} `));
  const badges = [demo && theme.warn(badge('DEMO')), readOnly && badge('READ-ONLY')].filter(Boolean);
  const start = ` ${[theme.bold(theme.accent('arka')), ...badges].join(' ')}  `;
  const need = width < WORDY_COLUMNS ? '' : ` need${waiting === 1 ? 's' : ''} you`;
  const end = waiting > 0 ? `  ${theme.bold(theme.warn(`! ${withCommas(waiting)}${need}`))} ` : ' ';
  const room = width - textWidth(start + end);
  const summary = fit(summaries.find((each) => textWidth(each) <= room) ?? summaries.at(-1) ?? '', room);
  return <Lines lines={[start + summary + end]} width={width} />;
});
