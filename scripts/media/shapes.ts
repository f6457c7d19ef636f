// A font's box and block characters stop short of the cell's edges, so they are drawn, as good terminals draw them.

export const CELL = { width: 9, height: 19 } as const;

const { width: W, height: H } = CELL;
const [X, Y, R] = [W / 2, H / 2, 4];

const LINES: Record<string, string> = {
  '─': `M0 ${Y}H${W}`,
  '│': `M${X} 0V${H}`,
  '╭': `M${X} ${H}V${Y + R}q0 ${-R} ${R} ${-R}H${W}`,
  '╮': `M${X} ${H}V${Y + R}q0 ${-R} ${-R} ${-R}H0`,
  '╰': `M${X} 0V${Y - R}q0 ${R} ${R} ${R}H${W}`,
  '╯': `M${X} 0V${Y - R}q0 ${R} ${-R} ${R}H0`,
  '├': `M${X} 0V${H}M${X} ${Y}H${W}`,
  '┤': `M${X} 0V${H}M${X} ${Y}H0`,
  '┼': `M${X} 0V${H}M0 ${Y}H${W}`,
};

const RISING = '▁▂▃▄▅▆▇█';
const WIDENING = '▏▎▍▌▋▊▉';
const SHADES = '░▒▓';

function block(width: number, height: number, opacity = 1): string {
  return `<rect y="${H - height}" width="${width}" height="${height}" opacity="${opacity}" fill="currentColor"/>`;
}

/** The character as SVG in a cell at the origin, unless it is one for the font. */
export function shapeOf(char: string): string | undefined {
  if (LINES[char]) return `<path d="${LINES[char]}" fill="none" stroke="currentColor"/>`;
  if (char === '┃') return `<path d="${LINES['│']}" stroke-width="3" stroke="currentColor"/>`;
  if (RISING.includes(char)) return block(W, Math.round((H * (RISING.indexOf(char) + 1)) / 8));
  if (WIDENING.includes(char)) return block(Math.round((W * (WIDENING.indexOf(char) + 1)) / 8), H);
  return SHADES.includes(char) ? block(W, H, (SHADES.indexOf(char) + 1) / 4) : undefined;
}
