import { expect, test } from 'vitest';
import { readFrontMatter } from '../../src/base/files/front-matter.ts';

const read = (source: string) => readFrontMatter(source, (word) => word === 'requires');

test.each([
  'Tidy. Use when: the user asks',
  '"Tidy" a file',
  '[beta] Tidy',
  '*Always* tidy',
  '`tidy` a file',
  '@mentions: tidy them',
  'Examples:\\n\\n<example>user: "tidy"</example>',
  'Use it for:',
])('the loose description %j is text', (description) => {
  const { fields, body } = read(`---\r\ndescription: ${description}\r\nos: [linux]\r\n---\r\nBody\r\n`);
  expect({ fields, body }).toEqual({ fields: { description, os: ['linux'] }, body: 'Body' });
});

test('loose text may wrap, and lines keep their numbers', () => {
  const { fields, lineOf } = read('---\ndescription: Tidy.\n  Use when: asked\nversion: 1.10\n---\n');
  expect(fields).toEqual({ description: 'Tidy. Use when: asked', version: '1.10' });
  expect(lineOf('version')).toBe(4);
});

test.each([
  ['description: a: b\n  and more\nname: x\nname: y', /unique at line 5/],
  ['description: Tidy\n  requires:\n    bins: [x]', /at line 2/],
  ['description: Tidy\n  usage: tidy\n  requires: {bins: [x]}', /at line 2/],
  ['entry: tidy\n  usage: tidy', /at line 2/],
  ['allow: [write', /at line [23]/],
  ['just words', /named fields/],
])('%j is refused', (yaml, cause) => {
  expect(() => read(`---\n${yaml}\n---\n`)).toThrow(cause);
});
