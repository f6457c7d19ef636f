import { expect, test } from 'vitest';
import { ownerOf } from '../../../src/base/processes/process-owner.ts';
import { publicCommand, publicUrl } from '../../../src/base/processes/process-secrets.ts';

const FILES = ['/Users/a/Application Support/bin/python3', '/Users/a/My Tools/arka', '/usr/bin/vim'];
const roleOf = (command: string) => ownerOf(command, (path) => FILES.includes(path))?.role;

test.each([
  ['arka worker 3f9a1c07d2', 'sub-agent'],
  ['arka webhook serve', 'webhook'],
  ['arka mcp serve', 'mcp'],
  ['arka routines serve', 'scheduler'],
  ['arka webhook telegram', 'bridge'],
  ['arka routines run disk', 'routine'],
  ['node /opt/arka/dist/arka.js worker routine disk', 'routine'],
  ['/usr/bin/node --max-old-space-size=99 -r x /usr/bin/arka-tui mcp serve', 'mcp'],
  ['python3.12 -u -m arka.integrations.webhook serve', 'webhook'],
  ['python -m arka mcp serve', 'mcp'],
  ['python -m arka.agent.remote_server', 'server'],
  ['python -m arka.integrations.routines run disk', 'routine'],
  ['/venv/bin/python /venv/bin/arka mcp serve', 'mcp'],
  ['python3 /opt/arka/bin/arka_webhook.py serve', 'webhook'],
  ['/Users/a/Application Support/bin/python3 /Users/a/My Tools/arka mcp serve', 'mcp'],
  ['fish -ic routines run disk', 'routine'],
])('%j is a %s', (command, role) => {
  expect(roleOf(command)).toBe(role);
});

test.each([
  'tail -f arka_webhook.log',
  'grep arka mcp serve',
  'vim arka_routines.py',
  '/usr/bin/vim notes/arka mcp serve',
  'sh -c arka mcp serve',
  'python -c import arka.integrations.webhook',
  'python -m pytest arka_routines.py',
  'python lint.py arka_webhook.py',
  'node -e arka mcp serve',
  'node server.js arka mcp serve',
  'node arka.js webhook status',
  'node arka.js mcp serve --help',
  'node arka.js session push cli x user routines run',
  'other routines run',
])('%j is not Arka', (command) => {
  expect(roleOf(command)).toBeUndefined();
});

test.each([
  [
    ['npx', '-y', '@scope/server-files', '/home/a/docs', '--port=80'],
    'npx -y @scope/server-files /home/a/docs --port=80',
  ],
  [['x', '--token', 'abc', '--api-key=two words', '-v'], 'x --token [hidden] --api-key=[hidden] -v'],
  [['x', '--no-auth', '--verbose'], 'x --no-auth --verbose'],
  [['x', '--header', 'X-Thing: abc'], 'x --header [hidden]'],
  [['docker', 'run', '-e', 'DB=abc', 'image'], 'docker run -e DB=[hidden] image'],
  [['sh', '-c', 'KEY=abc x --password abc'], 'sh -c KEY=[hidden] x --password [hidden]'],
  [['x', 'postgres://me:p@ss@db/app?password=abc'], 'x postgres://db/app'],
  [['x', '--config', '{"apiKey": "abc"}'], 'x --config [hidden]'],
  [['x', 'ghp_madeUpMadeUp', 'a1b2c3d4e5f6a7b8c9d0e1f2', 'from-settings'], 'x [hidden] [hidden] [hidden]'],
])('%j is shown without secrets', (args, shown) => {
  expect(publicCommand(args, ['from-settings'])).toBe(shown);
});

test.each([
  ['http://127.0.0.1:8900/mcp', 'http://127.0.0.1:8900/mcp'],
  ['https://me:a/b#c@example.org/mcp?key=abc#x', 'https://example.org/mcp'],
  ['https://example.org/s/a1b2c3d4e5f6a7b8c9d0e1f2/mcp', 'https://example.org/s/[hidden]/mcp'],
  ['http://example.org:80/mcp?user=me@example.org&key=abc', 'http://example.org:80/mcp'],
])('%j is shown as %j', (url, shown) => {
  expect(publicUrl(url)).toBe(shown);
});
