import { mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { watchFolders } from '../../src/base/files/watch.ts';
import { makeHome } from '../helpers/home.ts';

async function watching(folder, inner = [], onLook = (_name) => {}) {
  const seen = [];
  const takes = (name) => {
    onLook(name);
    return name.endsWith('.json');
  };
  const route = { folder, large: true, takes, onChange: (name) => seen.push(name) };
  onTestFinished(
    watchFolders(
      [route, ...inner.map((path) => ({ ...route, folder: join(folder, path), large: false }))],
      () => seen.push('all'),
      () => seen.push('error'),
    ),
  );
  const expectAfter = async (change, news) => {
    seen.length = 0;
    change();
    await expect.poll(() => seen).toContain(news);
  };
  await expectAfter(() => {}, 'all');
  return expectAfter;
}

test('a large folder is followed as it is made, changed, removed and made again', async () => {
  const home = makeHome();
  const folder = join(home.root, 'deep/store');
  const expectAfter = await watching(folder);
  for (const name of ['a.json', 'b.json']) {
    await expectAfter(() => mkdirSync(folder, { recursive: true }), 'all');
    await expectAfter(() => renameSync(home.write('staged', '1'), join(folder, name)), name);
    await expectAfter(() => home.write(`deep/store/new-${name}`, '2'), `new-${name}`);
    await expectAfter(() => rmSync(join(folder, name)), name);
    await expectAfter(() => rmSync(folder, { recursive: true }), 'all');
  }
});

test('a linked folder is followed, and so is a linked file in it', async () => {
  const home = makeHome();
  home.write('synced/a.json', '1');
  symlinkSync(home.write('elsewhere/target', '1'), join(home.root, 'synced/b.json'));
  symlinkSync(join(home.root, 'synced'), join(home.root, 'store'));
  const expectAfter = await watching(join(home.root, 'store'));
  await expectAfter(() => home.write('synced/a.json', '2'), 'a.json');
  await expectAfter(() => home.write('elsewhere/target', '2'), 'b.json');
});

test('a folder inside a large one is followed as it is made, removed and made again', async () => {
  const home = makeHome();
  const folder = join(home.root, 'store');
  const expectAfter = await watching(folder, ['.outbox/waiting']);
  for (const [name, removed] of [
    ['a.json', '.outbox/waiting'],
    ['b.json', '.outbox'],
    ['c.json', '.'],
    ['d.json', '.'],
  ]) {
    await expectAfter(() => home.write(`store/.outbox/waiting/${name}`, '1'), name);
    await expectAfter(() => home.write(`store/.outbox/waiting/${name}`, '22'), name);
    await expectAfter(() => rmSync(join(folder, removed), { recursive: true }), name);
  }
});

test('a missing folder inside a large one does not make each write scan the large one', async () => {
  const home = makeHome();
  const folder = join(home.root, 'store');
  home.write('store/untouched.json', '1');
  const lookedAt = [];
  const expectAfter = await watching(folder, ['missing'], (name) => lookedAt.push(name));
  lookedAt.length = 0;
  for (let count = 0; count < 10; count++) {
    await expectAfter(() => home.write(`store/${count}.json`, '1'), `${count}.json`);
  }
  // chokidar may scan once more on the first change. A scan asks about a file up to twice.
  expect(lookedAt.filter((name) => name === 'untouched.json').length).toBeLessThanOrEqual(2);
});

test('a large folder is followed after another takes its place at once', async () => {
  const home = makeHome();
  const folder = join(home.root, 'store');
  home.write('store/a.json', '1');
  home.write('restored/a.json', '2');
  const expectAfter = await watching(folder);
  await expectAfter(() => {
    renameSync(folder, join(home.root, 'old'));
    renameSync(join(home.root, 'restored'), folder);
  }, 'all');
  await expectAfter(() => home.write('store/b.json', '1'), 'b.json');
});
