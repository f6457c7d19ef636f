const GLYPHS = '╭╮╰╯─│●○◌◆✓✗⊘∅♥▸›·…•→←↑↓—▌▓░▁▂▃▄▅▆▇█↻↳−≥';
const STAND_INS = '++++-|*o.?+x-0*>>-~*><^v-_#..,-:=+*#@>->';

const ANY_GLYPH = new RegExp(`[${GLYPHS}]`, 'g');

/** Replaces each of the dashboard's glyphs with one ASCII character, which keeps the layout. */
export function asciiOnly(text: string): string {
  return text.replace(ANY_GLYPH, (glyph) => STAND_INS.charAt(GLYPHS.indexOf(glyph)));
}
