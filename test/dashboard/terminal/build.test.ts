import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { beforeAll, expect, test } from 'vitest';
import { buildProgram } from '../../../scripts/build/program.ts';
import { withSharedShapes } from '../../../scripts/build/shared-shapes.ts';
import { INDEX_LENGTH_BYTES, PACK_FILE, THIS_NODE } from '../../../src/bin/chunk-format.ts';
import { scratchFolder } from './fixture/build.ts';

const folder = realpathSync(scratchFolder());
const dist = join(folder, 'dist');
const expected = { name: 'subagent', args: ['a b'], program: join(dist, 'arka.js'), parsed: { loaded: true } };
const run = () => JSON.parse(execFileSync(join(folder, 'link'), ['a b'], { encoding: 'utf8', stdio: 'pipe' }));

async function build(yaml: string) {
  const entry = join(folder, 'main.ts');
  const source = `export async function main(invocation) {
    console.error('started');
    require('node:fs').readFileSync(0);
    const { parse } = await import('yaml');
    console.log(JSON.stringify({ ...invocation, parsed: parse(${yaml}) }));
  }`;
  writeFileSync(entry, source);
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
  await buildProgram({ entry, commands: ['subagent'], folder: dist });
  rmSync(join(folder, 'node_modules'));
}

beforeAll(async () => {
  await build("'loaded: true'");
  symlinkSync(join(dist, 'subagent.js'), join(folder, 'link'));
});

test('an executable runs through a link, and gets the named exports of a CommonJS package', () => {
  expect(run()).toEqual(expected);
});

test('a program that is running loads its own chunks after a new build, and the next one runs the new', async () => {
  const child = spawn(join(folder, 'link'), ['a b']);
  await once(child.stderr, 'data');
  await build("'loaded: again'");
  child.stdin.end();
  expect(await json(child.stdout)).toEqual(expected);
  expect(run().parsed).toEqual({ loaded: 'again' });
  await build("'loaded: true'");
});

test('the code caches of another Node are not used', () => {
  const pack = readFileSync(join(dist, PACK_FILE));
  const indexEnd = INDEX_LENGTH_BYTES + pack.readUInt32LE();
  const { chunks } = JSON.parse(pack.toString('utf8', INDEX_LENGTH_BYTES, indexEnd));
  // V8 would accept each cache's header, and crash on the rest.
  for (const [start, cacheBytes] of Object.values(chunks))
    pack.fill(0xff, indexEnd + start + 64, indexEnd + start + cacheBytes);
  pack.write('v00', pack.indexOf(THIS_NODE));
  writeFileSync(join(dist, PACK_FILE), pack);
  expect(run()).toEqual(expected);
});

test('the notices hold the licence of a bundled package', () => {
  const notices = readFileSync(join(dist, 'THIRD-PARTY-NOTICES.txt'), 'utf8');
  expect(notices).toContain(readFileSync('node_modules/yaml/LICENSE', 'utf8').trim());
});

test('only an object that starts with a spread and goes on is rewritten', () => {
  const unchanged = '/é😀/; x = "{...a, b}"; let {...rest} = {...a}; y = {b, ...a};';
  const rewritten = withSharedShapes(`${unchanged} z = {...{...a, b}, c};`);
  expect(rewritten).toBe(`${unchanged} z = {...null,...{...null,...a, b}, c};`);
});
