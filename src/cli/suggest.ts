import { distance } from 'fastest-levenshtein';

export function didYouMean(typed: string, known: string[]): string | undefined {
  const word = typed.toLowerCase();
  const gap = (candidate: string): number =>
    word.length > 1 && candidate.startsWith(word) ? 1 : distance(word, candidate);
  const [best] = known.filter((candidate) => gap(candidate) <= 2).sort((a, b) => gap(a) - gap(b));
  return best && `Did you mean \`${best}\`?`;
}
