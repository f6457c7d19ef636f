import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import fc from 'fast-check';
import stringWidth from 'string-width';
import { beforeAll, expect, test } from 'vitest';
import type { Terminal } from '../../helpers/terminal.ts';
import { buildFixture, open, scratchFolder } from './fixture/build.ts';

const folder = scratchFolder();
const stockFolder = join(folder, 'stock');
const STOCK_ENTRIES = {
  ink: join(stockFolder, 'node_modules/ink/build/index.js'),
  'string-width': join(stockFolder, 'node_modules/string-width/index.js'),
};
let programs: string[];

beforeAll(async () => {
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
  for (const patch of readdirSync('patches').filter((name) => name.endsWith('.patch'))) {
    const path = `node_modules/${patch.split('+')[0]}`;
    cpSync(path, join(stockFolder, path), { recursive: true });
    // The reconciler's change stays: it draws nothing, and Ink does not bundle without it.
    const reverse = ['apply', '--reverse', '--exclude=*/reconciler.js', resolve('patches', patch)];
    execFileSync('git', reverse, { cwd: stockFolder });
  }
  const useStock = {
    name: 'stock',
    setup: (build) =>
      build.onResolve({ filter: /^(ink|string-width)$/ }, ({ path }) => ({ path: STOCK_ENTRIES[path] })),
  };
  programs = [await buildFixture(join(folder, 'patched')), await buildFixture(join(folder, 'unpatched'), [useStock])];
});

function styledCells({ xterm }: Terminal) {
  return Array.from({ length: xterm.rows }, (_, row) =>
    Array.from({ length: xterm.cols }, (_, column) => {
      const cell = xterm.buffer.active.getLine(row).getCell(column);
      const styles = [cell.isBold(), cell.isDim(), cell.isInverse(), cell.isUnderline()].map((on) => (on ? 1 : 0));
      return `${cell.getChars() || ' '}${cell.getFgColor()},${cell.getBgColor()},${styles.join('')}`;
    }).join(' '),
  );
}

test.each([
  ['narrow', 120, 40, []],
  ['wide and combining', 120, 40, ['--world']],
  ['wide and combining', 61, 20, ['--world']],
])('patched Ink draws %s text as stock Ink does at %ix%i', async (_, columns, rows, args) => {
  const [patched, stock] = programs.map((program) => open([program, ...args], { columns, rows }));
  let typed = 'keys:';
  await Promise.all([patched.waitFor(typed), stock.waitFor(typed)]);
  for (const key of ['j', '?', 'j', 'x', '?']) {
    typed += ` ${key}`;
    for (const terminal of [patched, stock]) terminal.press(key);
    await Promise.all([patched.waitFor(typed), stock.waitFor(typed)]);
    expect(patched.screen()).toBe(stock.screen());
    expect(styledCells(patched)).toEqual(styledCells(stock));
  }
  expect(patched.raw(), 'the two builds must differ for the comparison to count').not.toBe(stock.raw());
});

test('patched string-width measures as the stock one does', async () => {
  const { default: stockWidth } = await import(STOCK_ENTRIES['string-width']);
  const range = (from, to) => Array.from({ length: to - from }, (_, offset) => String.fromCodePoint(from + offset));
  const characters = [...range(0, 0x3400), ...range(0x1f000, 0x1fb00)];
  const texts = characters.flatMap((character) => [character, `${character}\ufe0f`, `${character}🏽`]);
  texts.push(
    '🇳🇴',
    '🇦🇦',
    '👩\u200d♥\ufe0f\u200d👨',
    '🙂\u200d↔\ufe0f',
    '1️⃣',
    '👨‍👩‍👧',
    ...fc.sample(fc.string({ unit: 'grapheme' }), { seed: 1, numRuns: 500 }),
  );
  expect(texts.filter((text) => stringWidth(text) !== stockWidth(text))).toEqual([]);
});
