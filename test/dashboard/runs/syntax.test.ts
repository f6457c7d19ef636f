import { stripVTControlCharacters as plain } from 'node:util';
import { createTwoFilesPatch } from 'diff';
import fc from 'fast-check';
import { languages } from 'sugar-high/lang';
import { beforeAll, expect, test } from 'vitest';
import { diffBlocks } from '../../../src/dashboard/text/diff.ts';
import { proseBlocks } from '../../../src/dashboard/text/prose.ts';
import { colouredLines, loadSyntax } from '../../../src/dashboard/text/syntax.ts';
import { THEMES, UNSTYLED } from '../../../src/dashboard/text/theme.ts';
import { textWidth } from '../../../src/dashboard/text/width.ts';
import { openDashboard, storeChat } from '../../helpers/dashboard.ts';
import { makeHome } from '../../helpers/home.ts';

const theme = THEMES.dark;
const drawn = (blocks) => blocks.flatMap((block) => block.lines());
const rows = (diff: string, width = 80) => drawn(diffBlocks('d', diff, { theme: UNSTYLED, width }));

beforeAll(loadSyntax);

test('a fence is coloured by its language to its end, however long, and a diff by its file', () => {
  const reply = drawn(proseBlocks('r', `\`\`\`py\n${'return "a"\n'.repeat(2000)}\`\`\``, 'markdown', 80, theme));
  expect(new Set(reply)).toEqual(new Set([`  ${theme.code('return')} ${theme.warn('"a"')}`]));
  const diff = drawn(diffBlocks('d', '+++ b/a.rs\n@@ -0,0 +1 @@\n+fn main() {}', { theme, width: 80 }));
  expect(diff.at(-1)).toContain(theme.code('fn'));
});

test('colours change no character, in any language', () => {
  const bits = fc.constantFrom(...'"\'`/*<>{}#$\\-= a1日😀', '${', '<!--', '<script>', 'const', '"""');
  const lines = fc.array(fc.string({ unit: bits, maxLength: 30 }), { minLength: 1 });
  fc.assert(
    fc.property(lines, fc.constantFrom(...languages), (code, { id }) => {
      expect((colouredLines(code, id, theme) ?? code).map(plain)).toEqual(code);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('lines are numbered through every piece, and one that looks like a heading is still a change', () => {
  const text = Array.from({ length: 3000 }, (_, index) => `line ${index + 1}\n`).join('');
  const shown = rows(createTwoFilesPatch('a', 'b', '-- a comment\n', text));
  expect(shown).toContain('   1 --- a comment');
  expect(shown.filter((row) => /^ *(\d+) \+line \1$/.test(row))).toHaveLength(3000);
});

test('a diff loses no character and fits, whatever its lines', () => {
  const line = fc.tuple(
    fc.constantFrom('+', '-', ' ', '', '@@ -1 +1 @@'),
    fc.constantFrom('', 'a b', '日😀'),
    fc.nat(2500),
  );
  const visible = (text: string) => text.replace(/[\s↳]/g, '');
  fc.assert(
    fc.property(fc.array(line, { maxLength: 6 }), (lines) => {
      const diff = lines.map(([sign, word, times]) => sign + word.repeat(times)).join('\n');
      const shown = rows(diff, 50);
      expect(visible(shown.join(''))).toBe(visible(diff));
      expect(shown.filter((row) => textWidth(row) > 50)).toEqual([]);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('the reply that the dashboard opens on gets its colours with no key pressed', async () => {
  const home = makeHome();
  storeChat(home, 'code', ['How?', '```js\nreturn "text";\n```']);
  const screen = await openDashboard(home);
  const colourOf = (word: string) => {
    const row = screen.lines().findIndex((line) => line.includes('return "text"'));
    return screen.xterm.buffer.active.getLine(row)?.getCell(screen.lines()[row].indexOf(word))?.getFgColor();
  };
  await screen.waitFor('return "text"');
  await screen.waitFor(() => colourOf('return') !== colourOf('text'));
});
