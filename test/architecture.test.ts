import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ENTRIES } from '../src/cli/entries.ts';
import { ARKA, DIST, makeHome, NODE } from './helpers/home.ts';
import { openTerminal } from './helpers/terminal.ts';

const FRONT_ENDS = ['cli', 'webhook', 'mcp', 'runner'];
const BESIDE_MAIN = ['main', 'bin', 'demo'];
const EVERYTHING = [
  ...BESIDE_MAIN,
  ...FRONT_ENDS,
  'components',
  'hooks',
  'dashboard',
  'operations',
  'engine',
  'system',
];

/** What each layer may import, besides itself and `domain`. */
const MAY_IMPORT: Record<string, string[]> = {
  ...Object.fromEntries(BESIDE_MAIN.map((layer) => [layer, EVERYTHING])),
  ...Object.fromEntries(FRONT_ENDS.map((layer) => [layer, ['operations']])),
  components: ['hooks', 'dashboard'],
  hooks: ['operations', 'dashboard'],
  dashboard: [],
  operations: ['engine', 'system'],
  engine: ['system'],
  system: [],
  domain: [],
};

const IMPORT = /(?:^(?:import|export|\}) (?:[^'\n]* )?from |^import |\bimport\(\s*|\bgetBuiltinModule\()'([^']+)'/gm;
/** The symbol that React tags its elements with, which minifying leaves alone. */
const REACT_MARK = 'react.transitional.element';

const layerOf = (path: string) => path.replace(/^src\//, '').split(/[/.]/)[0];

const files = ['src', 'components', 'hooks'].flatMap((root) =>
  readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.tsx?$/.test(name))
    .map((name) => join(root, name)),
);
const imports = files.flatMap((file) =>
  [...readFileSync(file, 'utf8').matchAll(IMPORT)].map(([statement, name]) => ({
    file,
    typesOnly: statement.startsWith('import type '),
    name,
    from: layerOf(file),
    to: name.startsWith('.') && !name.endsWith('/package.json') ? layerOf(join(dirname(file), name)) : undefined,
  })),
);
const where = (isWrong) => imports.filter(isWrong).map(({ file, name }) => `${file} imports ${name}`);

test('every file is in a known layer', () => {
  expect(files.filter((file) => !MAY_IMPORT[layerOf(file)])).toEqual([]);
  expect(imports.length).toBeGreaterThan(files.length);
});

test('imports go one way', () => {
  // A component may name the type of what it hands on to a hook. It calls no operation.
  const namesType = ({ from, to, typesOnly }) => typesOnly && from === 'components' && to === 'operations';
  const isAllowed = ({ from, to }) => !to || [from, 'domain', ...(MAY_IMPORT[from] ?? [])].includes(to);
  expect(where((each) => !isAllowed(each) && !namesType(each))).toEqual([]);
});

test('only components and hooks use React', () => {
  const isReact = ({ file, name }) => /^(react|ink)\b/.test(name) || file.endsWith('.tsx');
  expect(where((each) => isReact(each) && !['components', 'hooks'].includes(each.from))).toEqual([]);
});

test('the domain does no I/O', () => {
  const doesIo = /^node:(fs|child_process|https?|net|os|tty|process|worker_threads)\b/;
  expect(where(({ from, name }) => from === 'domain' && doesIo.test(name))).toEqual([]);
});

test('no plain command loads React', async () => {
  const home = makeHome({ AGENT_COMMAND: 'echo ok' });
  // Workers inherit it, so what they load is noted too.
  const spy = home.write(
    'spy.cjs',
    `const fs = require('node:fs'), read = fs.readFileSync;
    fs.readFileSync = (path, ...rest) => {
      if (/chunks.*\\.js$/.test(path)) fs.appendFileSync(__dirname + '/loaded', path + '\\n');
      return read(path, ...rest);
    };`,
  );
  const env = { NODE_OPTIONS: `--require "${spy}"` };
  const loadsReact = () =>
    [...new Set(home.read('loaded').trim().split('\n'))].some((path) =>
      readFileSync(path, 'utf8').includes(REACT_MARK),
    );
  const commands = [
    ...ENTRIES.map(({ name }) => `${name} --help`),
    ...['session push cli a user hi', 'session list', 'ask hi', 'subagent spawn hi --sync', 'heartbeat status'],
    ...[
      'webhook status',
      'routines list',
      'background',
      'mcp serve',
      'skills list',
      'doctor',
      'completions bash',
      'tui',
    ],
  ];
  for (const command of commands) expect((await home.run(command.split(' '), { env })).code, command).toBe(0);
  expect(home.read('loaded')).toContain(join(DIST, 'chunks/main.js'));
  expect(loadsReact()).toBe(false);

  // The dashboard shows that React would have been seen.
  const terminal = openTerminal({ command: NODE, args: [ARKA, 'tui'], env: { ...home.env, ...env } });
  await terminal.waitFor('Sessions').finally(terminal.close);
  expect(loadsReact()).toBe(true);
});
