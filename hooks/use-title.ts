import { useEffect } from 'react';
import { useScreen } from './use-screen.ts';

/** Names the terminal's window or tab. It gets its own title back whenever the screen is left. */
export function useTitle(title: string): void {
  const { setTitle } = useScreen();
  useEffect(() => setTitle(title), [setTitle, title]);
}
