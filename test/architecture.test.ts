import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ENTRIES } from '../src/cli/entries.ts';
import { ARKA, makeHome, NODE } from './helpers/home.ts';
import { openTerminal } from './helpers/terminal.ts';

/** A folder imports only from itself and from the rows above its own. */
const ORDER = [
  ['base'],
  ['gates', 'heartbeat'],
  ['skills'],
  ['agents'],
  ['chats'],
  ['runs'],
  ['routines'],
  ['owner'],
  ['webhook'],
  ['app'],
  ['cli', 'mcp', 'dashboard'],
  ['hooks'],
  ['components'],
  ['demo'],
  ['main'],
  ['bin'],
];

const IMPORT = /(?:^(?:import|export|\}) (?:[^'\n]* )?from |^import |\bimport\(\s*)'([^']+)'/gm;
/** The symbol that React tags its elements with, which minifying leaves alone. */
const REACT_MARK = 'react.transitional.element';

const ACP_SDK_MARK = 'session/request_permission';
const PRICE_TABLE_MARK = 'cache_read_mtok';

const folderOf = (path: string) => path.replace(/^src\//, '').split(/[/.]/)[0];
const rankOf = (path: string) => ORDER.findIndex((row) => row.includes(folderOf(path)));

const files = ['src', 'components', 'hooks'].flatMap((root) =>
  readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.tsx?$/.test(name))
    .map((name) => join(root, name)),
);
const imports = files.flatMap((file) =>
  [...readFileSync(file, 'utf8').matchAll(IMPORT)].map(([, name]) => ({
    file,
    name,
    target: /^\..*\.tsx?$/.test(name) ? join(dirname(file), name) : undefined,
  })),
);
const where = (isWrong) => imports.filter(isWrong).map(({ file, name }) => `${file} imports ${name}`);

test('every file is in a known folder', () => {
  expect(files.filter((file) => rankOf(file) < 0)).toEqual([]);
  expect(imports.length).toBeGreaterThan(files.length);
});

test('a folder imports only from those before it', () => {
  const goesUp = ({ file, target }) => target && folderOf(target) !== folderOf(file) && rankOf(target) >= rankOf(file);
  expect(where(goesUp)).toEqual([]);
});

test('no files import each other in a circle, not even for a type', () => {
  const circles = [];
  const done = new Set();
  const visit = (file, path) => {
    if (path.includes(file)) circles.push([...path.slice(path.indexOf(file)), file].join(' → '));
    if (done.has(file)) return;
    done.add(file);
    for (const each of imports) if (each.file === file && each.target) visit(each.target, [...path, file]);
  };
  for (const file of files) visit(file, []);
  expect(circles).toEqual([]);
});

test('only components and hooks use React', () => {
  const isReact = ({ file, name }) => /^(react|ink)\b/.test(name) || file.endsWith('.tsx');
  expect(where((each) => isReact(each) && !['components', 'hooks'].includes(folderOf(each.file)))).toEqual([]);
});

test('no plain command loads React, and none that calls no model loads the ACP SDK or the price table', async () => {
  const home = makeHome({ AGENT_COMMAND: 'echo ok' });
  // Workers inherit it, so what they load is noted too.
  const spy = home.write(
    'spy.cjs',
    `const fs = require('node:fs'), vm = require('node:vm');
    vm.Script = class extends vm.Script {
      constructor(source, options) {
        super(source, options);
        const marks = ${JSON.stringify([REACT_MARK, ACP_SDK_MARK, PRICE_TABLE_MARK])}.filter((mark) => source.includes(mark));
        fs.appendFileSync(__dirname + '/loaded', [options.filename, ...marks, ''].join('\\n'));
      }
    };`,
  );
  const env = { NODE_OPTIONS: `--require "${spy}"` };
  const loads = (mark: string) => home.read('loaded').split('\n').includes(mark);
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
      'agents',
      'usage',
      'usage --by run --since 7d',
      'completions bash',
      'tui',
    ],
  ];
  for (const command of commands) expect((await home.run(command.split(' '), { env })).code, command).toBe(0);
  expect(loads('main.js')).toBe(true);
  expect([REACT_MARK, ACP_SDK_MARK, PRICE_TABLE_MARK].filter(loads)).toEqual([]);

  // The dashboard shows that React would have been seen.
  const terminal = openTerminal({ command: NODE, args: [ARKA, 'tui'], env: { ...home.env, ...env } });
  await terminal.waitFor('Sessions').finally(terminal.close);
  expect([REACT_MARK, ACP_SDK_MARK, PRICE_TABLE_MARK].filter(loads)).toEqual([REACT_MARK]);

  // And so would the others: a budget looks up this agent's model, and then it starts.
  home.write('config/agents/coder.md', '---\nacp: cat\nmodel: gpt-5.4-mini\n---\n');
  await home.run('subagent spawn hi --agent coder --budget 1 --sync'.split(' '), { env });
  expect([ACP_SDK_MARK, PRICE_TABLE_MARK].map(loads)).toEqual([true, true]);
});
