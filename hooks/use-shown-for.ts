import { useLayoutEffect, useRef } from 'react';

/** Gives a function that says for how many milliseconds a value has been the one drawn: 0 for any other value. */
export function useShownFor(drawn: string): (value: string) => number {
  const shown = useRef<{ value: string; since: number }>(undefined);
  useLayoutEffect(() => {
    shown.current = { value: drawn, since: performance.now() };
  }, [drawn]);
  return (value) => (shown.current?.value === value ? performance.now() - shown.current.since : 0);
}
