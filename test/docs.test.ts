import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { references, withReference } from '../scripts/references.ts';

const pages = ['README.md', ...readdirSync('docs').map((name) => `docs/${name}`)];
const read = (path: string) => readFileSync(path, 'utf8');

test('the key and command references are current (run `npm run docs`)', async () => {
  for (const [path, ending] of await references()) expect(read(path)).toBe(withReference(read(path), ending));
});

test('every link to a file leads to one', () => {
  const links = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => join(dirname(page), target)),
  );
  expect(links.length).toBeGreaterThan(pages.length);
  expect(links.filter((path) => !existsSync(path))).toEqual([]);
});

test('every setting that the program reads is in the manual', () => {
  const manual = pages.map(read).join('\n');
  const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.ts'));
  const names = sources.flatMap((name) =>
    [...read(`src/${name}`).matchAll(/variables\.\w+\(\s*'([A-Z_]+)'/g)].map(([, variable]) => variable),
  );
  expect(names).toContain('SUBAGENT_MAX');
  expect(names.filter((name) => !manual.includes(`\`${name}`))).toEqual([]);
});
