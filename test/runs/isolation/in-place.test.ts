import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { gate, withModel } from '../../agents/setup.ts';
import { PROVIDER_KEY, type Turn } from '../../helpers/provider.ts';
import { LINES, withLine } from './project.ts';

const edit = (number: number): Turn['calls'][number] => [
  'edit_file',
  { path: 'a.txt', old_text: `line ${number}\n`, new_text: 'run\n' },
];
const create: Turn['calls'][number] = ['write_file', { path: 'new/b.txt', content: 'b\n' }];
const SPAWN = ['--allow', 'write', '--cwd', 'work'];

test("discard takes back the run's edits, and keeps those made between and after them", async () => {
  const { opened, open } = gate();
  const { home, provider } = await withModel([
    { calls: [edit(5), create] },
    { calls: [edit(20)], until: opened },
    'Done',
  ]);
  const original = `${LINES}${PROVIDER_KEY}\n`;
  home.write('work/a.txt', original);
  const id = await home.spawn('Do it', ...SPAWN);
  await expect.poll(() => provider.requests.length).toBe(2);
  home.write('work/a.txt', withLine(10, 'between', home.read('work/a.txt')));
  open();
  await home.arka('subagent', 'wait', id);
  home.write('work/a.txt', withLine(25, 'after', home.read('work/a.txt')));
  expect(home.record(id).changes).toEqual({ files: 2, added: 3, removed: 2, review: 'pending' });
  expect((await home.arka('subagent', 'diff', id)).match(/^[+-]\w.*/gm)).toEqual([
    '-line 5',
    '+run',
    '-line 20',
    '+run',
    '+b',
  ]);
  const folder = `${home.subagents}/.changes/${id}`;
  expect(readdirSync(folder).map((name) => home.read(`${folder}/${name}`).includes(PROVIDER_KEY))).toEqual([
    false,
    false,
  ]);
  expect((await home.run(['subagent', 'apply', id])).stderr).toContain('worked in place');
  await home.arka('subagent', 'discard', id);
  expect(home.read('work/a.txt')).toBe(withLine(25, 'after', withLine(10, 'between', original)));
  expect(home.has('work/new')).toBe(false);
});

test.each([
  ['a.txt', withLine(5, 'run, and mine')],
  ['new/b.txt', 'b\nmine\n'],
])('discard changes nothing when it would undo a later edit of %s', async (path, text) => {
  const { home } = await withModel([{ calls: [edit(5), create] }, 'Done']);
  home.write('work/a.txt', LINES);
  const id = await home.spawn('Do it', ...SPAWN, '--sync');
  home.write(`work/${path}`, text);
  const both = () => [home.read('work/a.txt'), home.read('work/new/b.txt')];
  const before = both();
  expect((await home.run(['subagent', 'discard', id])).stderr).toContain(`a later edit: ${path}`);
  expect(both()).toEqual(before);
  await home.arka('subagent', 'delete', id);
});
