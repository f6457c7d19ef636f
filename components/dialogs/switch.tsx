import type { ReactElement } from 'react';
import { useTheme } from '../../hooks/use-theme.ts';
import { fit } from '../../src/dashboard/text/width.ts';
import { Lines } from '../lines.tsx';

interface SwitchProps {
  /** Shown as a ticked or an empty box. */
  on: boolean;
  /** What turning it on does. It is cut at `width`. */
  help: string;
  width: number;
}

/** A checkbox, with what it does beside it. */
export function Switch({ on, help, width }: SwitchProps): ReactElement {
  const { theme } = useTheme();
  const line = on ? `${theme.bold(theme.accent('[x]'))} ${help}` : theme.muted(`[ ] ${help}`);
  return <Lines lines={[fit(line, width)]} width={width} />;
}
