import { mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { watchFolders } from '../../src/base/files/watch.ts';
import { makeHome } from '../helpers/home.ts';

async function watching(folder) {
  const seen = [];
  const route = { folder, large: true, takes: (name) => name.endsWith('.json'), onChange: (name) => seen.push(name) };
  onTestFinished(
    watchFolders(
      [route],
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
