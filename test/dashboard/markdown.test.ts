import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { markdownLines } from '../../src/dashboard/text/markdown.ts';
import { proseBlocks } from '../../src/dashboard/text/prose.ts';
import { THEMES, UNSTYLED } from '../../src/dashboard/text/theme.ts';
import { textWidth } from '../../src/dashboard/text/width.ts';

const drawn = (text: string, width = 80, theme = UNSTYLED) =>
  proseBlocks('k', text, 'markdown', width, theme).flatMap((block) => block.lines().map((line) => line.trimEnd()));

describe('Markdown', () => {
  const lines = (text: string, width = 30) => markdownLines(text, width, UNSTYLED).map((line) => line.trimEnd());

  test('lays out lists, code and tables', () => {
    expect(lines('- a long item that has to wrap around\n  1. inner\n- [x] done')).toEqual([
      '• a long item that has to wrap',
      '  around',
      '  1. inner',
      '• [x] done',
    ]);
    expect(lines('Run:\n```sh\nif x; then\n  *y*\nfi\n```\nafter')).toEqual([
      'Run:',
      '  if x; then',
      '    *y*',
      '  fi',
      'after',
    ]);
    expect(lines('| a | long |\n|-|-|\n| 日本 | 2 |')).toEqual(['a     long', '日本  2']);
  });

  test('loses no word of text that only looks like it', () => {
    const text = 'Edit __init__.py in ~/a and ~/b, <T> & 2 * 3 * 4';
    expect(lines(text, 80)).toEqual([text]);
    expect(lines('[safe](http://127.0.0.1/x)', 80)).toEqual(['safe (http://127.0.0.1/x)']);
  });

  test('keeps a code block as code across the pieces of a long text', () => {
    const blocks = proseBlocks('k', `\`\`\`\n${'# not a heading\n'.repeat(1000)}\`\`\``, 'markdown', 40, UNSTYLED);
    expect(blocks.length).toBeGreaterThan(2);
    expect(blocks.flatMap((block) => block.lines())).toEqual(Array(1000).fill('  # not a heading'));
  });

  test('never gives a line that is too wide', () => {
    const piece = fc.constantFrom(
      '> ',
      '- ',
      '1. ',
      '\n',
      '\n\n',
      '```',
      '**',
      '`',
      '|',
      '---',
      '# ',
      '日本',
      'word ',
      '\t',
      '[a](b)',
    );
    const property = fc.property(
      fc.array(piece, { maxLength: 80, size: 'max' }),
      fc.integer({ min: 20, max: 80 }),
      (pieces, width) =>
        proseBlocks('k', pieces.join(''), 'markdown', width, THEMES.auto).every((block) =>
          block.lines().every((line) => textWidth(line) <= width),
        ),
    );
    fc.assert(property, { seed: 7, numRuns: 300 });
  });
});

const MARKS = [
  '>',
  '> ',
  '- ',
  '* ',
  '1. ',
  '  ',
  '\n',
  '\n\n',
  '```',
  '~~',
  '*',
  '**',
  '_',
  '`',
  '|',
  '|-|',
  '# ',
  '[',
  ']',
  '](',
  ')',
  '![',
  '<',
  '\\',
  '&',
  '"',
  'a',
  '7',
  '日',
  '\u0301',
  ' ',
];

describe('no character that carries meaning is changed or dropped', () => {
  test.each([
    'Area is 2*3*4, or 2**3**4, or (a+b)*(c+d)*e',
    'src/**/*.ts and **/*.js, *.c,*.h',
    'def f(*args, **kwargs): /* note */ _private_ snake_case_name',
    String.raw`\\server\share\_tmp and \d+\.\d+ \*`,
    'make \\\n  all',
    '&amp; &#35; <b>x</b> <!-- y --> <http://127.0.0.1/a>',
    'handlers[name](event) and m[1][2](x)',
    '[1]: http://127.0.0.1/source "Title"',
    '3. three\n7. seven\n7) again',
    '- old\n+ new',
    '>= 5\n>>> 1 + 1',
    '* * * * * backup\n* 9 * * 1 report',
    'now=`date`',
    'Total\n===',
  ])('%j', (text) => expect(drawn(text).join('\n')).toBe(text));

  test('emphasis around words is still drawn', () => {
    const theme = { ...UNSTYLED, bold: (text) => `<${text}>`, italic: (text) => `/${text}/` };
    expect(drawn('**Note:** (*one two*), ***both*** 这是**重点**。 **`x`**', 80, theme)).toEqual([
      '<Note:> (/one two/), /<both>/ 这是<重点>。 <x>',
    ]);
  });

  test('in a table, a link or a fence', () => {
    expect(drawn('| a | b |\n|-|-|\n| `ls | wc -l` | x \\| y | extra |')).toEqual([
      'a           b',
      'ls | wc -l  x | y  extra',
    ]);
    expect(drawn('[a](http://127.0.0.1/é "b")')).toEqual(['a (http://127.0.0.1/é "b")']);
    expect(drawn('```sh run.sh\n>= 1\n```')).toEqual(['sh run.sh', '  >= 1']);
  });

  test('no digit of any text, however it is nested', () => {
    const digits = (text) => text.replace(/\D/g, '');
    const parts = fc.array(fc.tuple(fc.constantFrom(...MARKS), fc.constantFrom(1, 1, 1, 1, 2, 120)), {
      maxLength: 40,
      size: 'max',
    });
    const property = fc.property(parts, (found) => {
      // A fence's first word is its language, and a link whose label is its address shows it once.
      const text = found
        .map(([mark, times]) => mark.repeat(times))
        .join('')
        .replace(/[`~]{3}/g, '$& . ')
        .replaceAll('](', '](x');
      expect(digits(drawn(text, 30).join(''))).toBe(digits(text));
    });
    fc.assert(property, { seed: 3, numRuns: 1000 });
  });
});

test.each([
  [
    'a table',
    `| name | n |\n|---|--:|\n${Array.from({ length: 300 }, (_, row) => `| row ${row} | ${row} |\n`).join('')}`,
  ],
  ['a fence that holds a fence', `\`\`\`\`md\n${'```\n# kept\n\n```\n'.repeat(300)}\`\`\`\`\n# Heading`],
  ['a fence in a list', `1. step\n   \`\`\`\n${'   # kept *as* is\n'.repeat(300)}   \`\`\`\n2. next`],
  ['a table in a quote', `> | a | b |\n> |-|-|\n${'> | one | two |\n'.repeat(300)}`],
  ['paragraphs', 'Some **bold words** here.\n\n'.repeat(300)],
])('%s is drawn whole wherever a long text is cut', (_, body) => {
  for (const before of [0, 2950, 2990, 3001]) {
    const text = `${'x'.repeat(before)}.\n\n${body}`.trimEnd();
    expect(drawn(text)).toEqual(markdownLines(text, 80, UNSTYLED).map((line) => line.trimEnd()));
  }
});

test("a program's colours are dropped, and its other escapes are spelled out", () => {
  expect(drawn('\x1b[93mwarn\x1b[0m \x1b[38:5:1m\x1b[Kred\x1b(B\x1b[m \x1b[2J')).toEqual(['warn red ^[[2J']);
});

describe('drawing takes linear time', () => {
  /** Processor time, which other tests do not add to. The limit is far above linear, and far below quadratic. */
  function expectQuick(text: string) {
    const before = process.cpuUsage();
    drawn(text, 80, THEMES.auto);
    expect(process.cpuUsage(before).user, JSON.stringify(text.slice(0, 60))).toBeLessThan(300_000 + text.length * 30);
  }

  test('for quotes and lists whose depth falls or rises', () => {
    for (const mark of ['>', '> ', '- ', '  ', '> - ']) {
      for (const depth of [30, 300]) {
        const lines = Array.from({ length: depth }, (_, line) => `${mark.repeat(depth - line)} - x`);
        expectQuick(lines.join('\n'));
        expectQuick(lines.reverse().join('\n'));
      }
    }
  });

  test('for any marks, repeated', () => {
    const unit = fc.array(fc.constantFrom(...MARKS), { minLength: 1, maxLength: 4 }).map((marks) => marks.join(''));
    const filled = (text) => text.repeat(Math.ceil(14_000 / text.length));
    const property = fc.property(unit, unit, (opening, closing) =>
      expectQuick(`${filled(opening)}x${filled(closing)}`),
    );
    fc.assert(property, { seed: 11, numRuns: Number(process.env.FUZZ ?? 100), endOnFailure: true });
  });
});
