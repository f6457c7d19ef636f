import { createContext, use } from 'react';
import { THEMES, type Theme } from '../src/dashboard/text/theme.ts';

interface Appearance {
  theme: Theme;
  /** Whether borders are drawn in ASCII. */
  ascii: boolean;
}

const ThemeContext = createContext<Appearance>({ theme: THEMES.mono, ascii: false });

export const ThemeProvider = ThemeContext.Provider;

/** The user's theme. Without a provider, it is the monochrome one. */
export function useTheme(): Appearance {
  return use(ThemeContext);
}
