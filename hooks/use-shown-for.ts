import { useLayoutEffect, useRef } from 'react';

/** Returns a function that says for how many milliseconds `drawn` has given a value, or 0 if it gives another. */
export function useShownFor(drawn: () => string): (value: string) => number {
  const shown = useRef<{ value: string; since: number }>(undefined);
  // Worked out in an effect, which comes after the frame has been written.
  useLayoutEffect(() => {
    const value = drawn();
    if (value !== shown.current?.value) shown.current = { value, since: performance.now() };
  });
  return (value) => (shown.current?.value === value ? performance.now() - shown.current.since : 0);
}
