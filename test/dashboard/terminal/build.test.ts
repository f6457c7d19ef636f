import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { buildProgram } from '../../../scripts/build/program.ts';
import { scratchFolder } from './fixture/build.ts';

const folder = realpathSync(scratchFolder());
const dist = join(folder, 'dist');
const expected = { name: 'subagent', args: ['a b'], program: join(dist, 'arka.js'), parsed: { loaded: true } };
const run = () => JSON.parse(execFileSync(join(folder, 'link'), ['a b'], { encoding: 'utf8' }));

beforeAll(async () => {
  const entry = join(folder, 'main.ts');
  const source = `export async function main(invocation) {
    const { parse } = await import('yaml');
    console.log(JSON.stringify({ ...invocation, parsed: parse('loaded: true') }));
  }`;
  writeFileSync(entry, source);
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
  await buildProgram({ entry, commands: ['subagent'], folder: dist });
  rmSync(join(folder, 'node_modules'));
  symlinkSync(join(dist, 'subagent.js'), join(folder, 'link'));
});

test('an executable runs through a link, and gets the named exports of a CommonJS package', () => {
  expect(run()).toEqual(expected);
});

test('it runs with damaged code caches, and with none', () => {
  const caches = readdirSync(join(dist, 'chunks')).filter((name) => name.endsWith('.cache'));
  expect(caches).not.toEqual([]);
  for (const name of caches) writeFileSync(join(dist, 'chunks', name), 'damaged');
  expect(run()).toEqual(expected);
  for (const name of caches) rmSync(join(dist, 'chunks', name));
  expect(run()).toEqual(expected);
});

test('the notices hold the licence of a bundled package', () => {
  const notices = readFileSync(join(dist, 'THIRD-PARTY-NOTICES.txt'), 'utf8');
  expect(notices).toContain(readFileSync('node_modules/yaml/LICENSE', 'utf8').trim());
});
