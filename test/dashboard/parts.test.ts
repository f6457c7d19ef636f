import { describe, expect, test } from 'vitest';
import { belongsIn } from '../../src/dashboard/binding.ts';
import { edited, fieldWith } from '../../src/dashboard/input/text-field.ts';
import { fieldLines } from '../../src/dashboard/input/text-field-lines.ts';
import { BINDINGS, PANES } from '../../src/dashboard/parts.ts';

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

test('no key means two things in one pane, but R in Needs you, whose entry is either a chat or a run', () => {
  const repeated = PANES.flatMap(({ list: { id } }) => {
    const keys = BINDINGS.flatMap((binding) => (belongsIn(binding, id) ? binding.keys : []));
    return keys.filter((key, at) => keys.indexOf(key) < at).map((key) => `${id} ${key}`);
  });
  expect(repeated).toEqual(['attention R']);
});
