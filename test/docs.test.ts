import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { references, withReference } from '../scripts/references.ts';
import { sessionSchema } from '../src/chats/session.ts';
import { turnSchema } from '../src/chats/turn.ts';
import { routineSchema } from '../src/routines/routine.ts';
import { recordSchema } from '../src/runs/record/run-record.ts';

const pages = ['README.md', 'CHANGELOG.md', ...readdirSync('docs').map((name) => `docs/${name}`)];
const read = (path: string) => readFileSync(path, 'utf8');

/** As GitHub makes them from headings. */
function anchorsIn(page: string) {
  const headings = [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) => heading.toLowerCase());
  return headings.map((heading) => heading.replace(/[^\w -]/g, '').replaceAll(' ', '-'));
}

test('the key and command references are current (run `npm run docs`)', async () => {
  for (const [path, ending] of await references()) expect(read(path)).toBe(withReference(read(path), ending));
});

test('every link leads to a file, and to a heading that it has', () => {
  const links = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([, target, anchor]) => ({
      page,
      path: target ? join(dirname(page), target) : page,
      anchor,
    })),
  );
  expect(links.length).toBeGreaterThan(pages.length);
  expect(
    links.filter(({ path, anchor }) => !existsSync(path) || (anchor && !anchorsIn(path).includes(anchor))),
  ).toEqual([]);
});

test("the README's table has every page", () => {
  expect(pages.slice(1).filter((page) => !read('README.md').includes(`](${page})`))).toEqual([]);
});

test('every setting that the program reads is on the settings page', () => {
  const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.ts'));
  const names = sources.flatMap((name) =>
    [...read(`src/${name}`).matchAll(/variables\.\w+\(\s*'([A-Z_]+)'/g)].map(([, variable]) => variable),
  );
  expect(names).toContain('SUBAGENT_MAX');
  expect(names.filter((name) => !read('docs/settings.md').includes(`\`${name}\``))).toEqual([]);
});

test("every field that is added to Python Arka's files is on its page", () => {
  const pythons = `key channel chat_id title turns created last_activity reset_reason reset_at role text ts when id task
    session_channel session_chat_id updated status started finished exit_code result schedule action enabled`.split(
    /\s+/,
  );
  const fields = [sessionSchema, turnSchema, recordSchema, routineSchema].flatMap(({ entries }) =>
    Object.keys(entries),
  );
  const page = read('docs/python-arka.md');
  expect(fields.filter((field) => !pythons.includes(field) && !page.includes(`\`${field}\``))).toEqual([]);
});
