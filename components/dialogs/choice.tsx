import type { ReactElement } from 'react';
import { useTheme } from '../../hooks/use-theme.ts';
import type { ChoiceEntry } from '../../src/dashboard/input/form.ts';
import { choiceView } from '../../src/dashboard/scene/form-layout.ts';
import { Lines } from '../lines.tsx';

interface ChoiceProps {
  /** All are shown, side by side. */
  options: ChoiceEntry['options'];
  /** The chosen one. */
  index: number;
  /** The options wrap at `width`, and scroll to keep the chosen one within `height` lines. */
  width: number;
  height: number;
}

/** One of several options, as radio buttons. */
export function Choice({ options, index, width, height }: ChoiceProps): ReactElement {
  const { lines, top } = choiceView({ options, index }, { width, height }, useTheme().theme);
  return <Lines lines={lines.slice(top, top + height)} width={width} />;
}
