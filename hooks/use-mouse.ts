import { useEffectEvent, useLayoutEffect } from 'react';
import type { Mouse } from '../src/dashboard/input/mouse-reports.ts';
import { useScreen } from './use-screen.ts';

/** Calls `onMouse` for each click and step of the wheel. While it is not active, the terminal keeps its own mouse. */
export function useMouse(onMouse: (mouse: Mouse) => void, { isActive }: { isActive: boolean }): void {
  const { watchMouse } = useScreen();
  const listener = useEffectEvent(onMouse);
  useLayoutEffect(() => (isActive ? watchMouse((mouse) => listener(mouse)) : undefined), [isActive, watchMouse]);
}
