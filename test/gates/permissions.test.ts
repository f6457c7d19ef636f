import { expect, test } from 'vitest';
import { parseGrants } from '../../src/gates/approval.ts';
import { prefixCovers, prefixOf } from '../../src/gates/command-prefix.ts';
import { Permissions } from '../../src/gates/permissions.ts';
import { makeHome } from '../helpers/home.ts';

const running = (command) => ({ grant: 'shell', summary: 'run', detail: command, folder: '/w', command });
const permissions = (authority) => new Permissions(makeHome().context().settings.security, authority);

test('grants are read as people write them', () => {
  expect(parseGrants(['Write shell:npm test:*, mcp:notes/add', 'shell:echo "a,b",write'])).toEqual([
    'write',
    'shell:npm test',
    'mcp:notes/add',
    'shell:echo "a,b"',
  ]);
  for (const text of ['read', 'shell:', 'mcp', 'write:src', 'shell:*'])
    expect(() => parseGrants(text)).toThrow('grant');
});

test('a prefix covers more arguments, and nothing else', () => {
  for (const rest of ['', ' -- -t "a; b"', "  'x|y' src/*.ts\n"])
    expect(prefixCovers('npm test', `npm test${rest}`)).toBe(true);
  const rests = [
    's',
    '; id',
    ' && id',
    ' & id',
    ' | id',
    '\nid',
    '\r',
    ' > a',
    ' < a',
    ' $(id)',
    ' `id`',
    ' "$(id)"',
    ' $A',
  ];
  rests.push(' <(id)', ` \\'; id; \\'`, ` "'"; id; "'"`, ` #'\nid\n'`, " 'open", ` $'\\''; id; '`);
  for (const rest of rests) expect(prefixCovers('npm test', `npm test${rest}`), rest).toBe(false);
  for (const line of ['A=1 npm test', 'sudo npm test', 'npm']) expect(prefixCovers('npm test', line)).toBe(false);
});

test.each([
  ['npm test -- a', 'npm test'],
  ['npm run build --watch', 'npm run build'],
  ['git -C a status', 'git -C a status'],
  ['sudo npm test', 'sudo npm test'],
  ['cd a && make', 'cd a && make'],
  ['pytest', 'pytest'],
  ['git', undefined],
  ['arka subagent list', undefined],
  ['/usr/bin/arka routines list', undefined],
  ['python3', undefined],
])('"always" on %s grants %s', (line, prefix) => expect(prefixOf(line)).toBe(prefix));

test('"always" lasts, and a reason reaches the model', async () => {
  const answers = [
    { approved: true, always: true },
    { approved: false, reason: 'use pnpm' },
  ];
  const asking = permissions({ allow: [], approve: async () => answers.shift() });
  expect(await asking.refusalOf(running('npm test'))).toBeUndefined();
  expect(await asking.refusalOf(running('npm test -- a'))).toBeUndefined();
  expect((await asking.refusalOf(running('npm test; id'))).hint).toBe('The person said no: use pnpm');
});

test('a grant names a whole server or one tool, and never passes the gate', async () => {
  const granted = permissions({ allow: ['mcp:notes', 'mcp:db/read', 'shell:dd'] });
  const refused = async (grant) => Boolean(await granted.refusalOf({ grant, summary: '', detail: '', folder: '/w' }));
  const tools = ['mcp:notes/add', 'mcp:db/read', 'mcp:db/read_all', 'mcp:notes2/add'];
  expect(await Promise.all(tools.map(refused))).toEqual([false, false, true, true]);
  expect((await granted.refusalOf(running('dd if=/dev/zero of=out count=0'))).message).toMatch(/^blocked/);
});
