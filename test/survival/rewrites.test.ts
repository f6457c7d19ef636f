import { mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeHome } from '../helpers/home.ts';
import { startProvider } from '../helpers/provider.ts';

const OLD = 'one two three four five six\n';

/** Has the first write that starts with `text` stop halfway, with a kill or a full disk. */
function tearing(home, text, fault) {
  const preload = home.write(
    'tear.cjs',
    `const fs = require('node:fs');
    const real = fs.writeSync;
    fs.writeSync = (descriptor, bytes, at, length, position) => {
      if (at !== 0 || !String(bytes).startsWith(${JSON.stringify(text)})) return real(descriptor, bytes, at, length, position);
      fs.writeSync = real;
      real(descriptor, bytes, 0, length >> 1, position);
      if (${fault === 'kill'}) process.kill(process.pid, 'SIGKILL');
      throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
    };`,
  );
  return { env: { NODE_OPTIONS: `--require ${preload}` } };
}

async function tornEdit(fault, new_text) {
  const provider = await startProvider([
    { calls: [['edit_file', { path: 'f', old_text: 'one two', new_text }]] },
    'Done',
  ]);
  onTestFinished(provider.close);
  const home = makeHome(provider.env);
  const file = home.write('work/f', OLD);
  const { ino } = statSync(file);
  await home.run(['ask', 'Edit', '--allow', 'write'], {
    ...tearing(home, new_text, fault),
    cwd: join(home.root, 'work'),
  });
  return { home, isSameFile: () => statSync(file).ino === ino };
}

test.each(['ONE', 'ONE AND THEN TWO'])('an edit to %j that is killed halfway is taken back', async (text) => {
  const { home, isSameFile } = await tornEdit('kill', text);
  expect(home.read('work/f')).not.toBe(OLD);
  await home.arka('session', 'list');
  expect([home.read('work/f'), isSameFile(), readdirSync(join(home.cache, '.rewrites'))]).toEqual([OLD, true, []]);
});

test('an edit that fills the disk halfway is taken back at once', async () => {
  const { home, isSameFile } = await tornEdit('full', 'ONE');
  expect([home.read('work/f'), isSameFile()]).toEqual([OLD, true]);
});

test('a torn file that the person has changed since is left, with its old text beside it', async () => {
  const { home } = await tornEdit('kill', 'ONE');
  home.write('work/f', 'Mine');
  await home.arka('session', 'list');
  expect(readdirSync(join(home.root, 'work')).map((name) => home.read(`work/${name}`))).toEqual(['Mine', OLD]);
});

test.each([
  ['kill', ['b']],
  ['full', ['a', 'b']],
])('a linked file whose write is cut short (%s) loses no routine', async (fault, left) => {
  const home = makeHome();
  const routines = ['a', 'b'].map((id) => ({ id, schedule: 'hourly', action: 'true' }));
  mkdirSync(home.cache);
  symlinkSync(home.write('dotfiles/real', JSON.stringify(routines)), join(home.cache, 'routines.json'));
  expect((await home.run(['routines', 'remove', 'a'], tearing(home, '[', fault))).code).not.toBe(0);
  await home.arka('routines', 'add', 'hourly', 'stretch', '--name', 'c');
  expect(JSON.parse(home.read('dotfiles/real')).map(({ id }) => id)).toEqual([...left, 'c']);
  expect(home.has('cache/routines.json.pending')).toBe(false);
});
