import { hasSyntax } from './syntax.ts';
import type { Theme } from './theme.ts';

const MOST_ENTRIES = 120;

const cache = new Map<string, { variant: string; theme: Theme; lines: string[] }>();

/** Caches the lines of recently shown pieces of text. `options` must encode everything else that they depend on. */
export function cachedLayout(text: string, options: string, theme: Theme, layOut: () => string[]): string[] {
  const found = cache.get(text);
  const variant = `${options} ${hasSyntax()}`;
  if (found?.variant === variant && found.theme === theme) return found.lines;
  const lines = layOut();
  if (cache.size >= MOST_ENTRIES) cache.clear();
  // The key is copied, since V8 keeps a whole string alive for as long as any slice of it.
  cache.set(structuredClone(text), { variant, theme, lines });
  return lines;
}
