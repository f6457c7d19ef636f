import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { processesWith } from '../../src/base/processes/process-tree.ts';
import { makeHome } from '../helpers/home.ts';
import { withModel } from './setup.ts';
import { toolsIn } from './tools-in.ts';

const script = (name) => resolve(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
const stdio = (name, ...args) => ({ command: process.execPath, args: [script(name), ...args] });
const variable = (name) => `\${${name}}`;

test('a call asks, unless it is allowed by name', async () => {
  const home = makeHome();
  home.write('config/mcp.json', { mcpServers: { files: stdio('filesystem', variable('workspaceFolder')) } });
  const path = home.write('w/a.txt', 'one\ntwo');
  const asked = [];
  const approve = async (request) => ({ approved: asked.push(request) < 0, reason: 'leave it' });
  const { call } = toolsIn(home, 'w', { allow: ['write', 'mcp:files/read_text_file'], approve, mcp: ['files'] });
  expect((await call('files__read_text_file', { path, head: '1' })).output).toBe('one');
  expect((await call('files__read_text_file', { path: `${path}.none` })).ok).toBe(false);
  expect((await call('files__write_file', { path, content: 'x' })).output).toContain('leave it');
  expect(asked).toMatchObject([{ grant: 'mcp:files/write_file', always: 'mcp:files/write_file' }]);
  expect(home.read(path)).toBe('one\ntwo');
});

test('a server gets only its own keys, which are masked, and ends with the toolbox', async () => {
  const home = makeHome({ OPENAI_API_KEY: 'sk-provider-0123456789' });
  const env = { NOTES_TOKEN: 'notes-0123456789', PLACE: variable('env:HOME') };
  const launcher = { command: 'sh', args: ['-c', 'sleep 60 & "$0" "$1"', process.execPath, script('everything')], env };
  home.write('config/mcp.json', { mcpServers: { all: launcher } });
  const { call, close } = toolsIn(home, 'w', { allow: ['mcp:all'], mcp: ['all'] });
  const { output } = await call('all__get-env', {});
  expect(JSON.parse(output)).toMatchObject({ NOTES_TOKEN: '[hidden]', PLACE: home.root });
  expect(output).not.toContain('OPENAI_API_KEY');
  expect((await call('all__get-tiny-image', {})).output).toContain('[image/png, left out]');
  expect(processesWith(`PLACE=${home.root}`)).toHaveLength(3);
  await close();
  expect(processesWith(`PLACE=${home.root}`)).toEqual([]);
});

test.each([
  ['streamableHttp', 'http', 'mcp'],
  ['sse', 'sse', 'sse'],
])('a server is reached over %s', async (mode, type, path) => {
  const home = makeHome();
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const server = spawn(process.execPath, [script('everything'), mode], { env: { ...home.env, PORT: `${port}` } });
  home.adopt(server.pid);
  for await (const text of server.stderr.iterator({ destroyOnReturn: false })) if (`${text}`.includes(`${port}`)) break;
  home.write('config/mcp.json', { servers: { web: { type, url: `http://127.0.0.1:${port}/${path}` } } });
  const { call, close } = toolsIn(home, 'w', { allow: ['mcp:web'], mcp: ['web'] });
  expect((await call('web__get-sum', { a: 2, b: '3' })).output).toContain('5');
  await close();
});

test('a server that does not start is a note', async () => {
  const home = makeHome();
  const mcpServers = {
    absent: { command: 'no-such-program' },
    crashes: { command: 'sh', args: ['-c', 'echo no database >&2'] },
    unset: { command: 'sh', env: { A: variable('env:NOT_SET') } },
    odd: 7,
  };
  home.write('config/mcp.json', { mcpServers });
  const { names, events } = toolsIn(home, 'w', { allow: [], mcp: [...Object.keys(mcpServers), 'unknown'] });
  expect(await names()).toContain('read_file');
  const causes = [
    'no-such-program was not found',
    'no database',
    'neither a command',
    'is not in',
    'NOT_SET is not set',
  ];
  expect(events.map(({ text }) => text).sort()).toEqual(causes.map((cause) => expect.stringContaining(cause)));
});

test("a run gets the servers that its agent and --mcp name, and logs a failing command's output", async () => {
  const calls = [
    ['all__echo', { message: 'hi' }],
    ['files__list_allowed_directories', {}],
    ['shell', { command: 'ls no-such-file' }],
  ];
  const { home, provider } = await withModel([{ calls }, 'Done.']);
  home.write('config/mcp.json', { mcpServers: { all: stdio('everything'), files: stdio('filesystem', '.') } });
  home.write('config/agents/default.md', '---\nmcp: [all]\nallow: [mcp:all/echo]\n---\n');
  const id = await home.spawn('Go', '--mcp', 'files', '--allow', 'mcp:files,shell:ls');
  expect(await home.arka('subagent', 'wait', id)).toBe('Done.\n');
  expect(provider.toolOutputs().slice(0, 2)).toEqual(['Echo: hi', expect.stringContaining(home.root)]);
  expect(await home.arka('subagent', 'logs', id)).toContain('No such file');
  await expect.poll(() => processesWith(`HOME=${home.root}`)).toEqual([]);
});

test('mcp.json is read as VS Code saves it, and another shape is named', async () => {
  const home = makeHome();
  const servers = '"servers": {\r\n// Ours\r\n"docs": { "url": "http://127.0.0.1:1/a", /* plain */ },\r\n},';
  for (const text of [`\uFEFF{ "inputs": [], ${servers} }`, `{ "mcp": { ${servers} } }`]) {
    home.write('config/mcp.json', text);
    expect(await home.arka('mcp', 'list')).toBe('docs  http  http://127.0.0.1:1/a\n');
  }
  home.write('config/mcp.json', { docs: { command: 'x' } });
  expect((await home.run(['mcp', 'list'])).stderr).toContain('neither "mcpServers" nor "servers"');
});
