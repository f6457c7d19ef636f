import type { IBufferCell, Terminal } from '@xterm/headless';
import { hexColour, paletteColour, type Scheme } from './colours.ts';
import { CELL, shapeOf } from './shapes.ts';

const MARGIN = 14;
const BASELINE = 14;
const FONT = 'font-family="DejaVu Sans Mono" font-size="15" text-anchor="middle"';

function coloursOf(cell: IBufferCell, scheme: Scheme): { ink: string; paper: string } {
  const ink = cell.isFgDefault() ? scheme.foreground : (cell.isFgRGB() ? hexColour : paletteColour)(cell.getFgColor());
  const paper = cell.isBgDefault()
    ? scheme.background
    : (cell.isBgRGB() ? hexColour : paletteColour)(cell.getBgColor());
  return cell.isInverse() ? { ink: paper, paper: ink } : { ink, paper };
}

function glyphOf(cell: IBufferCell, width: number): string {
  const char = cell.getChars().trim();
  if (!char) return '';
  const style = (cell.isBold() ? ' font-weight="bold"' : '') + (cell.isItalic() ? ' font-style="oblique"' : '');
  const text = char.replace(/[&<>]/g, (special) => `&#${special.charCodeAt(0)};`);
  return shapeOf(char) ?? `<text x="${width / 2}" y="${BASELINE}" fill="currentColor"${style}>${text}</text>`;
}

/** What the emulator shows now. Each cell is placed by itself, so no font can shift a column. */
export function screenSvg(xterm: Terminal, scheme: Scheme): string {
  const buffer = xterm.buffer.active;
  const papers: string[] = [];
  const inks: string[] = [];
  for (let row = 0; row < xterm.rows; row++) {
    for (let column = 0; column < xterm.cols; column++) {
      const cell = buffer.getLine(buffer.baseY + row)?.getCell(column);
      if (!cell?.getWidth()) continue;
      const width = cell.getWidth() * CELL.width;
      const at = `transform="translate(${MARGIN + column * CELL.width} ${MARGIN + row * CELL.height})"`;
      const { ink, paper } = coloursOf(cell, scheme);
      const rule = (y: number): string => `<rect y="${y}" width="${width}" height="1" fill="currentColor"/>`;
      const marks =
        glyphOf(cell, width) + (cell.isUnderline() ? rule(BASELINE + 2) : '') + (cell.isStrikethrough() ? rule(9) : '');
      if (paper !== scheme.background)
        papers.push(`<rect ${at} width="${width}" height="${CELL.height}" fill="${paper}"/>`);
      if (marks) inks.push(`<g ${at} color="${ink}"${cell.isDim() ? ' opacity="0.6"' : ''}>${marks}</g>`);
    }
  }
  const [width, height] = [xterm.cols * CELL.width + 2 * MARGIN, xterm.rows * CELL.height + 2 * MARGIN];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" ${FONT}>`,
    `<rect width="100%" height="100%" fill="${scheme.background}" stroke="${scheme.border}" stroke-width="2"/>`,
    ...papers,
    ...inks,
    '</svg>',
  ].join('');
}
