import { type DOMElement, measureElement } from 'ink';
import { type RefObject, useLayoutEffect, useRef } from 'react';
import type { Point } from '../src/dashboard/input/mouse-reports.ts';
import { useScreen } from './use-screen.ts';

/**
 * Puts the terminal's own cursor at a place inside the box that gets the returned ref, so that an input method opens
 * there. Ink's `useCursor` needs Ink to write to the terminal itself, which it does not here.
 */
export function useCaret(caret: Point | undefined): RefObject<DOMElement | null> {
  const box = useRef<DOMElement>(null);
  const { placeCursor } = useScreen();
  // After every render, as the box may have moved.
  useLayoutEffect(() => {
    if (!caret || !box.current) return undefined;
    const { x, y } = measureElement(box.current);
    placeCursor({ column: x + caret.column, row: y + caret.row });
    return (): void => placeCursor(undefined);
  });
  return box;
}
