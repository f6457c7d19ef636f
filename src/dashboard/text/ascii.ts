const GLYPHS = '╭╮╰╯─│●○◌◆✓✗⊘∅♥▸›·…•→←↑↓—▌▓░▁▂▃▄▅▆▇█↻↳−';
const STAND_INS = '++++-|*o.?+x-0*>>-~*><^v-_#..,-:=+*#@>-';

const ANY_GLYPH = new RegExp(`[${GLYPHS}]`, 'g');

/** Swaps each of the dashboard's glyphs for one ASCII character, so that nothing moves. */
export function asciiOnly(text: string): string {
  return text.replace(ANY_GLYPH, (glyph) => STAND_INS.charAt(GLYPHS.indexOf(glyph)));
}
