import type { Paint, Theme } from './theme.ts';

const LEVELS = '▁▂▃▄▅▆▇█';

export function progressBar(fraction: number, width: number, paint: Paint, theme: Theme): string {
  const full = Math.ceil(Math.min(1, Math.max(0, fraction)) * width);
  return paint('▓'.repeat(full)) + theme.muted('░'.repeat(width - full));
}

/** How many of `times` fall in each of `buckets` equal parts of the `span` seconds before `now`. */
export function histogram(times: number[], now: number, span: number, buckets: number): number[] {
  const counts = new Array<number>(buckets).fill(0);
  for (const time of times) {
    const bucket = Math.min(buckets - 1, Math.floor((1 - (now - time) / span) * buckets));
    if (bucket >= 0) counts[bucket] = (counts[bucket] ?? 0) + 1;
  }
  return counts;
}

/** A bar chart, top row first. With one row it is a sparkline. */
export function barChart(counts: number[], rows: number, theme: Theme): string[] {
  const most = Math.max(1, ...counts);
  const eighths = counts.map((value) => (value === 0 ? 0 : Math.max(2, Math.round((value / most) * rows * 8))));
  return Array.from({ length: rows }, (_, row) => {
    const floor = (rows - 1 - row) * 8;
    const empty = floor === 0 ? theme.muted('▁') : ' ';
    return eighths
      .map((level) => (level > floor ? theme.accent(LEVELS.charAt(Math.min(8, level - floor) - 1)) : empty))
      .join('');
  });
}
