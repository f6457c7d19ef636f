import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadSettings } from '../../src/base/settings/settings.ts';
import { defaultChat } from '../../src/chats/chat.ts';
import { makeHome } from '../helpers/home.ts';

const onMac = process.platform === 'darwin';
const CONFIG = onMac ? 'Library/Application Support/arka' : '.config/arka';
const CACHE = onMac ? 'Library/Caches/arka' : '.cache/arka';

function settingsWith(files: Record<string, unknown>, env = {}) {
  const home = makeHome();
  for (const [path, content] of Object.entries(files)) home.write(path, content);
  return { root: home.root, ...loadSettings({ HOME: home.root, ...env }) };
}

test.each([
  ['config', CONFIG, {}, {}],
  ['config', 'xdg/arka', {}, { XDG_CONFIG_HOME: '~/xdg' }],
  ['config', '.config/fish', { '.config/fish/.env': '' }, { XDG_CONFIG_HOME: '~/xdg' }],
  ['config', 'b', { '.config/fish/.env': '' }, { ARKA_CONFIG_DIR: '~/b' }],
  ['config', 'a', {}, { CONFIG_DIR: '~/a', ARKA_CONFIG_DIR: '~/b' }],
  ['config', 'moved', { [`${CONFIG}/.env`]: 'CONFIG_DIR=$HOME/moved' }, {}],
  ['cache', '.cache/fish-agent', {}, {}],
  ['cache', CACHE, { [`${CACHE}/x`]: '' }, {}],
  ['cache', '.cache/fish-agent', { [`${CACHE}/x`]: '', '.cache/fish-agent/x': '' }, {}],
  ['otherCache', CACHE, { [`${CACHE}/x`]: '', '.cache/fish-agent/x': '' }, {}],
  ['cache', 'file', { [`${CONFIG}/.env`]: 'ARKA_CACHE_DIR=~/file' }, {}],
  ['cache', '.cache/fish-agent', {}, { ARKA_CACHE_DIR: '~/shell' }],
  ['sessions', 's', {}, { HERMES_SESSIONS_DIR: '~/s' }],
  ['subagents', 'r', {}, { HERMES_SUBAGENT_DIR: '~/r' }],
])('the %s folder is ~/%s given %j and %j', (name, expected, files, env) => {
  const { root, paths } = settingsWith(files, env);
  expect(paths[name]).toBe(join(root, expected));
});

test('the first value that is set wins: process, config, fish, install, defaults', () => {
  const { env } = settingsWith(
    {
      'c/.env': 'A=config\nB=config\nC=\nF=config\nARKA_HOME=~/install',
      '.config/fish/.env': 'B=fish\nC=fish\nD=your_key_here',
      'install/.env': 'C=install\nD=install',
      'c/config.json': { defaults: { D: 'defaults', E: 'defaults' } },
    },
    { CONFIG_DIR: '~/c', A: 'process', F: 'ChangeMe' },
  );
  expect(env).toMatchObject({ A: 'process', B: 'config', C: 'fish', D: 'install', E: 'defaults', F: 'config' });
});

test.each([
  ['export K=v', 'v'],
  ['  K = v  ', 'v'],
  ['K="a # b"', 'a # b'],
  ["K='x' # note", 'x'],
  ['K=a#b # note', 'a#b'],
  ['K=a=b', 'a=b'],
  ['K=$OTHER', '$OTHER'],
  ['K=first\nK=second', 'first'],
  ['\ufeffK=v\r\n\r\nL=w\r\n', 'v'],
  ['# K=no\nnot a setting\nARKA_K=v', 'v'],
  ['K=XXXX', undefined],
])('.env text %j gives %j', (text, value) => {
  expect(settingsWith({ [`${CONFIG}/.env`]: text }).env.K).toBe(value);
});

test('the ARKA_ prefix cannot set PATH', () => {
  expect(settingsWith({ [`${CONFIG}/.env`]: 'ARKA_PATH=/x' }).env.PATH).toBeUndefined();
});

test('every HERMES alias works, and the current name wins', () => {
  const aliases = {
    HERMES_SESSIONS: 'Off',
    HERMES_SESSION_IDLE_MINUTES: '5',
    HERMES_SESSION_MAX_TURNS: '6',
    HERMES_SESSION_CHANNEL: 'sms',
    HERMES_SESSION_CHAT_ID: '7',
    HERMES_SUBAGENT: 'no',
    HERMES_SUBAGENT_MAX: '8',
    HERMES_SUBAGENT_TIMEOUT: '0.5',
    HERMES_SUBAGENT_MAX_CHARS: '9',
    HERMES_SUBAGENT_SECURITY: 'false',
    HERMES_SUBAGENT_SYNC: 'TRUE',
  };
  expect(settingsWith({}, aliases)).toMatchObject({
    sessions: { enabled: false, idleMinutes: 5, maxTurns: 6 },
    subagents: { enabled: false, max: 8, timeout: 0.5, maxChars: 9, security: false, sync: true },
  });
  expect(defaultChat(settingsWith({}, aliases))).toEqual({ channel: 'sms', chatId: '7' });
  expect(settingsWith({}, { ...aliases, SUBAGENT_MAX: '2' }).subagents.max).toBe(2);
  expect(settingsWith({}, { ...aliases, SUBAGENT_MAX: ' ' }).subagents.max).toBe(8);
});

test.each([
  ['SUBAGENT_MAX', 'many'],
  ['HERMES_SUBAGENT_MAX', '0'],
  ['SUBAGENT_MAX_CHARS', '4.000'],
  ['SUBAGENT_MAX_CHARS', '4,000'],
  ['SUBAGENT_TIMEOUT', '-1'],
  ['MESSAGE_SESSION_MAX_TURNS', '4.5'],
  ['SECURITY', 'maybe'],
])('%s=%s is an error that names it', (name, value) => {
  expect(() => settingsWith({}, { [name]: value })).toThrow(new RegExp(`^${name} must be .*, not "${value}"$`));
});

test("a bad value names its file, help still works, and the working folder's .env is not read", async () => {
  const home = makeHome();
  home.write('.env', 'MESSAGE_SESSION_MAX_TURNS=many');
  await home.arka('session', 'list');
  const file = home.write('config/.env', 'MESSAGE_SESSION_MAX_TURNS=many');
  expect(await home.run(['session', 'list'])).toMatchObject({ code: 1, stderr: expect.stringContaining(file) });
  expect(await home.arka('session', 'list', '--help')).toContain('Usage');
});

test('a bad sub-agent setting stops only what uses sub-agents', async () => {
  const home = makeHome({ AGENT_COMMAND: 'echo ok', SUBAGENT_TIMEOUT: '10m' });
  for (const line of ['session push sms 1 user hi', 'ask hi', 'webhook init', 'webhook stop', 'skills list'])
    await home.arka(...line.split(' '));
  expect(await home.turns('cli', 'default')).toHaveLength(2);
  for (const line of ['subagent spawn hi', 'subagent list', 'tui', 'routines serve', 'routines serve --background']) {
    expect(await home.run(line.split(' ')), line).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('SUBAGENT_TIMEOUT must be'),
    });
  }
});

test.each([
  'your-google-api-key',
  'YOUR_API_KEY',
  'Your key here',
  '<paste your key>',
  'sk-...',
  'sk-ant-api03-xxxxxxxx',
  'sk-your-openai-key',
  'AIza…',
  'insert_key_here',
  'change-me',
  'TODO',
  'None',
  'null',
  '{{ key }}',
  '$GOOGLE_API_KEY',
  'GOOGLE_API_KEY',
  'your_api_key_123',
  '********',
])('the placeholder %j is no key', (value) => {
  expect(settingsWith({ [`${CONFIG}/.env`]: `GOOGLE_API_KEY=${value}` }).env.GOOGLE_API_KEY).toBeUndefined();
});

test('what only resembles a placeholder is kept', () => {
  const env = { AGENT_NAME: 'Your helper', AGENT_COMMAND: 'echo ...', A_KEY: 'sk-9yourXxxx4', B_KEY: 'lm-studio' };
  expect(settingsWith({}, env).env).toMatchObject(env);
});

test('~/.config/arka/.env is read on macOS and beside fish’s, and moves no folder', () => {
  const files = { '.config/arka/.env': 'K=v' };
  expect(settingsWith({ ...files, '.config/fish/.env': '' }).env.K).toBe('v');
  expect(settingsWith(files, { CONFIG_DIR: '~/apart' }).env.K).toBeUndefined();
  vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
  onTestFinished(() => void vi.restoreAllMocks());
  const { env, paths, root } = settingsWith(files);
  expect([env.K, paths.config]).toEqual(['v', join(root, 'Library/Application Support/arka')]);
});

test.each(['Asia/Tokyo', 'asia/tokyo', 'JST-9'])(
  'TZ=%s in .env is the zone of schedules and of turns',
  async (zone) => {
    const home = makeHome({ TZ: undefined, AGENT_COMMAND: 'echo ok' });
    home.write('config/.env', `TZ=${zone}`);
    expect((await home.json('routines', 'add', '9am', 'stretch')).next_run % 86_400).toBe(0);
    await home.spawn('hello', '--sync', '--session-channel', 'cli', '--session-chat-id', 'a');
    const { ts, when } = (await home.turns('cli', 'a')).at(-1);
    expect(Date.parse(`${when}+09:00`) / 1000).toBe(Math.floor(ts));
  },
);

test('a zone that does not exist is an error, and never UTC', async () => {
  const home = makeHome({ TZ: undefined });
  home.write('config/.env', 'TZ=Asia/Tokio');
  expect(await home.run(['routines', 'list'])).toMatchObject({ code: 1, stderr: expect.stringContaining('TZ must') });
});
