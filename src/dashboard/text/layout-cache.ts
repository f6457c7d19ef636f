import { hasSyntax } from './syntax.ts';
import type { Theme } from './theme.ts';

const PIECES_REMEMBERED = 120;

const known = new Map<string, { how: string; theme: Theme; lines: string[] }>();

/** Remembers the lines of the pieces that were lately in view. `manner` names all else that they depend on. */
export function cachedLayout(text: string, manner: string, theme: Theme, layOut: () => string[]): string[] {
  const [found, how] = [known.get(text), `${manner} ${hasSyntax()}`];
  if (found?.how === how && found.theme === theme) return found.lines;
  const lines = layOut();
  if (known.size >= PIECES_REMEMBERED) known.clear();
  // The key is copied, as a slice would keep its whole text alive.
  known.set(structuredClone(text), { how, theme, lines });
  return lines;
}
