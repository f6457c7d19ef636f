import { createContext, use } from 'react';
import type { Screen } from '../src/dashboard/screen.ts';

const ScreenContext = createContext<Screen | undefined>(undefined);

export const ScreenProvider = ScreenContext.Provider;

/** The terminal's size, and what can be done with it beyond drawing. */
export function useScreen(): Screen {
  const screen = use(ScreenContext);
  if (!screen) throw new Error('useScreen needs runFullScreen or a ScreenProvider above it');
  return screen;
}
