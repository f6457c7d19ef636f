import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { belongsIn } from '../../src/dashboard/binding.ts';
import { edited, fieldWith } from '../../src/dashboard/input/text-field.ts';
import { fieldLines } from '../../src/dashboard/input/text-field-lines.ts';
import { BINDINGS, PANES } from '../../src/dashboard/parts.ts';
import { markdownLines } from '../../src/dashboard/text/markdown.ts';
import { proseBlocks } from '../../src/dashboard/text/prose.ts';
import { THEMES, UNSTYLED } from '../../src/dashboard/text/theme.ts';
import { textWidth } from '../../src/dashboard/text/width.ts';

describe('the text field', () => {
  /** `|` is the cursor. */
  function typing(start: string, keys: string, history: string[] = []) {
    let field = { text: start.replace('|', ''), cursor: start.indexOf('|') };
    for (const name of keys.split(' ')) field = edited(field, { name }, { multiline: true, history });
    return `${field.text.slice(0, field.cursor)}|${field.text.slice(field.cursor)}`;
  }

  test.each([
    ['a👨‍👩‍👧‍👦|', 'backspace', 'a|'],
    ['|स्थिति x', 'alt+f', 'स्थिति| x'],
    ['git log --oneline|', 'alt+b', 'git log --|oneline'],
    ['git log --oneline|', 'ctrl+w', 'git log |'],
    ['one |two', 'ctrl+k ctrl+a ctrl+y', 'two|one '],
    ['one\ntw|o', 'ctrl+u', 'one\n|o'],
    ['long line|\nab', 'down', 'long line\nab|'],
    ['\na|b', 'up', '|\nab'],
    ['a|b', 'ctrl+j delete', 'a\n|'],
  ])('%j after %s is %j', (start, keys, expected) => expect(typing(start, keys)).toBe(expected));

  test('goes through the history and back to the draft', () => {
    expect(typing('draft|', 'up up up', ['first', 'second'])).toBe('first|');
    expect(typing('draft|', 'up up down down', ['first', 'second'])).toBe('draft|');
  });

  test('keeps its cursor in view', () => {
    expect(fieldLines(fieldWith('one two three four five'), 10, 2)).toEqual({
      lines: ['three ', 'four five'],
      caret: { column: 9, row: 1 },
    });
    expect(fieldLines({ text: '日\nb\nc', cursor: 1 }, 10, 2)).toEqual({
      lines: ['日', 'b'],
      caret: { column: 2, row: 0 },
    });
  });
});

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

test('no key means two things in one pane', () => {
  for (const pane of PANES.map(({ list }) => list.id)) {
    const keys = BINDINGS.flatMap((action) => (belongsIn(action, pane) ? action.keys : []));
    expect(keys).toEqual([...new Set(keys)]);
  }
});
