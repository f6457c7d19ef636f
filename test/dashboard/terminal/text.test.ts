import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import stringWidth from 'string-width';
import { describe, expect, test } from 'vitest';
import { fit, graphemes, narrowWidth, textWidth, wrap } from '../../../src/dashboard/text/width.ts';

const red = (text) => `\x1b[31m${text}\x1b[39m`;
const pieces = [
  'a',
  'word',
  ' ',
  '  ',
  '日本',
  '👨‍👩‍👧‍👦',
  '🇳🇴',
  '❤️',
  'नमस्ते',
  'e\u0301',
  '─',
  red('red'),
  '\x1b[1m',
  '\x1b[0m',
];
const anyText = fc.array(fc.constantFrom(...pieces), { maxLength: 200, size: 'max' }).map((parts) => parts.join(''));
const check = (property) => fc.assert(property, { seed: 1, numRuns: 200 });

test("the dashboard's glyphs are narrow", () => {
  expect(narrowWidth(red('╭─╮│╰╯▁▂▃▓░▌●○◆✓✗♥∅▸·…•→↑↓—'))).toBe(27);
});

test('widths and graphemes agree with the libraries', () => {
  check(
    fc.property(anyText, (text) => {
      const plain = stripVTControlCharacters(text);
      expect(textWidth(text)).toBe(stringWidth(text));
      expect(graphemes(plain)).toEqual(Array.from(new Intl.Segmenter().segment(plain), (part) => part.segment));
    }),
  );
});

describe('fit', () => {
  test.each([
    ['ab', 4, {}, 'ab  '],
    ['ab', 4, { align: 'right' }, '  ab'],
    ['abcd', 4, {}, 'abcd'],
    ['abcde', 4, {}, 'abc…'],
    ['abcde', 2, { ellipsis: '...' }, 'ab'],
    ['日本語', 4, {}, '日… '],
    ['abe\u0301', 3, {}, 'abe\u0301'],
    [`a${red('bcdef')}`, 4, {}, `a${red('bc…')}`],
    ['abc', 0, {}, ''],
  ])('%j in %i columns with %j', (text, width, options, expected) => {
    expect(fit(text, width, options)).toBe(expected);
  });

  test('always gives the exact width', () => {
    check(fc.property(anyText, fc.nat(80), (text, width) => stringWidth(fit(text, width)) === width));
  });
});

describe('wrap', () => {
  test.each([
    ['one two three', 7, ['one two', 'three']],
    ['a\n\nb', 5, ['a', '', 'b']],
    ['  one two three', 9, ['  one two', '  three']],
    ['  abcdefgh', 6, ['  abcd', '  efgh']],
    ['/home/someone/project', 16, ['/home/someone/', 'project']],
    ['see http://127.0.0.1:80/v1/inbox', 26, ['see', 'http://127.0.0.1:80/v1/', 'inbox']],
    ['/abcdefghij', 8, ['/abcdefg', 'hij']],
    ['日本語', 5, ['日本', '語']],
    ['日本', 1, ['日', '本']],
    [`${red('one two\nsix')} ten`, 4, [red('one'), red('two'), red('six'), 'ten']],
    ['\x1b[1;38;5;9mab\x1b[22mcd', 3, ['\x1b[1;38;5;9mab\x1b[22mc\x1b[39m', '\x1b[38;5;9md\x1b[39m']],
  ])('%j in %i columns', (text, width, expected) => {
    expect(wrap(text, width)).toEqual(expected);
  });

  test('rows fit, and only spaces are lost', () => {
    const visible = (text) => stripVTControlCharacters(text).replaceAll(' ', '');
    check(
      fc.property(anyText, fc.integer({ min: 6, max: 80 }), (text, width) => {
        const rows = wrap(text, width);
        expect(Math.max(...rows.map((row) => stringWidth(row)))).toBeLessThanOrEqual(width);
        expect(visible(rows.join(''))).toBe(visible(text));
      }),
    );
  });

  test.each(['x', '日', red('x')])('takes a megabyte of %j', (unit) => {
    const count = 80 * Math.ceil(1_000_000 / 80 / Buffer.byteLength(unit));
    expect(wrap(unit.repeat(count), 80)).toHaveLength((count * stringWidth(unit)) / 80);
  });
});
