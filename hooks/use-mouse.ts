import { useEffectEvent, useLayoutEffect } from 'react';
import type { Mouse } from '../src/dashboard/input/mouse-reports.ts';
import { useScreen } from './use-screen.ts';

/** Calls `onMouse` for each click and wheel step. While inactive, reporting is off, so the terminal can select text. */
export function useMouse(onMouse: (mouse: Mouse) => void, { isActive }: { isActive: boolean }): void {
  const { watchMouse } = useScreen();
  const listener = useEffectEvent(onMouse);
  useLayoutEffect(() => (isActive ? watchMouse((mouse) => listener(mouse)) : undefined), [isActive, watchMouse]);
}
