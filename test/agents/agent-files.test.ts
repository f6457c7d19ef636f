import { describe, expect, test } from 'vitest';
import { chatStanding } from '../../src/agents/chat-standing.ts';
import { resolveAgent } from '../../src/agents/resolve-agent.ts';
import { parseChatLabel } from '../../src/chats/chat.ts';
import { makeHome } from '../helpers/home.ts';
import { withModel } from './setup.ts';

const KEYS = { GROQ_API_KEY: 'k', XAI_API_KEY: 'k' };

function homeWith(files, env = KEYS, home = makeHome(env)) {
  for (const [name, text] of Object.entries(files)) home.write(`config/agents/${name}.md`, text);
  const resolve = (label, query = {}) =>
    resolveAgent(home.context().settings, { work: 'answer', asker: 'person', chat: parseChatLabel(label), ...query });
  return { home, resolve };
}

const file = (fields, body = '') => `---\n${fields}\n---\n${body}`;

test('the first match wins: options, the chat’s own, `chats`, default.md, the variables', async () => {
  const { resolve } = homeWith({
    default: file('model: xai:usual', 'Usual.'),
    any: file('chats: slack', 'Any.'),
    support: file('chats: ["Slack:support*"]\nmodel: xai:support', 'Support.'),
    other: file('model: xai:other', 'Other.'),
  });
  const seen = async (label, query?) => {
    const agent = await resolve(label, query);
    return `${agent.name} ${agent.label} ${agent.instructions}`;
  };
  expect(await seen('cli:x')).toBe('default xai/usual Usual.');
  expect(await seen('slack:family')).toBe('any xai/usual Any.');
  expect(await seen('SLACK:support-de')).toBe('support xai/support Support.');
  expect(await seen('slack:support', { stored: { model: 'groq:m' } })).toBe('support groq/m Support.');
  expect(await seen('slack:support', { stored: { agent: 'Other' } })).toBe('other xai/other Other.');
  const stored = { agent: 'any', model: 'groq:m' };
  expect(await seen('slack:support', { stored, chosen: { agent: 'other' } })).toBe('other xai/other Other.');
  expect(await seen('slack:support', { stored, chosen: { model: 'xai:x' } })).toBe('any xai/x Any.');
  expect(await homeWith({}).resolve('cli:x')).toMatchObject({ name: undefined, reason: 'GROQ_API_KEY is set' });
  await expect(resolve('cli:x', { chosen: { agent: '../default' } })).rejects.toThrow('no agent named');
  await expect(resolve('cli:x', { chosen: { model: 'anthropic:c' } })).rejects.toThrow('ANTHROPIC_API_KEY');
});

test('files that were written for Claude Code and OpenCode load, with notes', async () => {
  const claude = 'name: review\ndescription: Reviews. Use when: asked\ntools: Read, Grep\nmodel: sonnet\ncolor: red';
  const { home, resolve } = homeWith({
    review: `\uFEFF${file(claude, 'Review.')}`.replaceAll('\n', '\r\n'),
    inherit: file('model: inherit\nchat: slack'),
    open: file('mode: subagent\nmodel: xai/grok-x\ntemperature: 0.1\ntools:\n  write: false'),
  });
  const labelOf = async (agent) => (await resolve('cli:x', { chosen: { agent } })).label;
  expect(await labelOf('review')).toMatch(/^groq\//);
  expect(await labelOf('inherit')).toMatch(/^groq\//);
  expect(await labelOf('open')).toBe('xai/grok-x');
  home.env.ANTHROPIC_API_KEY = 'k';
  expect(await home.json('agents', 'show', 'review')).toMatchObject({
    engine: expect.stringMatching(/^anthropic\/claude-sonnet/),
    instructions: 'Review.',
    notes: ['tools is ignored', 'color is ignored'],
  });
  expect(await home.arka('doctor')).toContain('chat is ignored. Did you mean chats?');
});

test.each([
  ['chats: ["slack:support*"]\nmodel: [a\ntimeout: 1m', /support\.md:4: not valid YAML/],
  ['chats:\n  - slack:support*\n\ttimeout: 1m', /support\.md:4: /],
  ['chats: ["slack:support*"\nmodel: x', /support\.md:3: not valid YAML/],
  ['chats: slack:support*\ntimeout: soon', /support\.md:3: timeout: "soon" is not a length of time/],
  ['allow: [everything]\nchats: slack:support*', /support\.md:2: allow: "everything" is not a grant/],
  ['chats: slack:support*\nacp: a\ncommand: b', /support\.md:4: command: /],
  ['model: x\nchats: [*:support*]', /support\.md:3: not valid YAML: \*:support\* needs quotes/],
  ['chats: [“slack:support*”]\ntimeout: soon', /support\.md:3: timeout: /],
  ['chats: slack:support*\ncwd: shop', /support\.md:3: cwd: /],
])('a broken file is named with its line, and only its own chats fail: %j', async (fields, fault) => {
  const { resolve } = homeWith({ support: file(fields), default: 'Usual.' });
  await expect(resolve('slack:support-de')).rejects.toThrow(fault);
  await expect(resolve('cli:x', { chosen: { agent: 'support' } })).rejects.toThrow(fault);
  expect((await resolve('slack:family')).name).toBe('default');
});

const SUPPORT = file('model: xai:support\nchats: ["slack:support*"]', 'Le café.');

test.each([
  ['Latin-1', Buffer.from(SUPPORT, 'latin1'), 'not UTF-8'],
  ['UTF-16', Buffer.from(`\ufeff${SUPPORT.replaceAll('\n', '\r\n')}`, 'utf16le'), 'not UTF-8'],
  ['a heading first', `# Support\n${SUPPORT}`, 'should come first'],
  ['no opening ---', SUPPORT.slice(4), 'should come first'],
  ['autocorrected dashes', SUPPORT.replaceAll('---', '—'), 'should come first'],
])('a file with %s fails its own chats, and no others', async (_how, text, fault) => {
  const { resolve } = homeWith({ support: text, default: 'Usual.\nmodel: a word in the text' });
  await expect(resolve('slack:support-de')).rejects.toThrow(fault);
  expect((await resolve('slack:family')).name).toBe('default');
});

test('a file whose chats cannot be made out fails them all, and `doctor` names it once', async () => {
  const { home, resolve } = homeWith({ ivan: Buffer.from(`\ufeff${file('chats: sms:вика')}`, 'utf16le') });
  await expect(resolve('sms:вика')).rejects.toThrow('not UTF-8');
  expect((await home.run(['doctor'])).stdout).toContain('1 problem to fix');
});

test('a backup copy takes no chats from the original, and says so', async () => {
  const { home, resolve } = homeWith({ support: SUPPORT, 'support copy': SUPPORT, 'old-support': SUPPORT });
  expect((await resolve('slack:support-de')).name).toBe('support');
  const notes = async (name) => (await home.json('agents', 'show', name)).notes;
  expect(await notes('support')).toEqual([]);
  expect(await notes('old-support')).toEqual(['slack:support* goes to support, which lists it too']);
});

test('curled quotes, and a description that runs on into examples, are read as they were meant', async () => {
  const examples = 'description: Use when asked. Examples:\n\n<example>\nContext: a shop\nuser: "hi"\n</example>';
  const { resolve } = homeWith({ desk: file(`${examples}\nmodel: “xai:desk”\nchats: [“slack:a”, ‘sms:*’]`) });
  for (const chat of ['slack:a', 'sms:1']) expect(await resolve(chat)).toMatchObject({ label: 'xai/desk' });
});

test('a chat whose agent is gone fails, and says where that agent was set', async () => {
  const { resolve } = homeWith({ default: 'Usual.' });
  await expect(resolve('slack:a', { stored: { agent: 'desk' } })).rejects.toThrow(
    'this chat is set to the agent "desk"',
  );
});

test('an edit, a new file and a removal hold at once in a process that lives on', async () => {
  const { home, resolve } = homeWith({ default: 'One.' });
  expect((await resolve('slack:a')).instructions).toBe('One.');
  home.write('config/agents/default.md', 'Two, now.');
  expect((await resolve('slack:a')).instructions).toBe('Two, now.');
  home.write('config/agents/a.md', file('chats: slack:a', 'Three.'));
  expect((await resolve('slack:a')).instructions).toBe('Three.');
});

test('grants hold only for the person, and notes only in their own chats', async () => {
  const fields = 'allow: [write, "shell:npm test"]\nmcp: notes\ncwd: ~/shop\ntimeout: 30m\nisolate: yes';
  const { home, resolve } = homeWith({ default: file(fields) }, { ...KEYS, OWNER_CHATS: 'slack:me' });
  home.write('config/agent-memory/MEMORY.md', '- Likes teal\r\n');
  const memory = '- Likes teal';
  expect(await resolve('cli:x')).toMatchObject({
    allow: ['write', 'shell:npm test'],
    mcp: ['notes'],
    cwd: `${home.root}/shop`,
    timeout: 1800,
    isolate: true,
    memory,
  });
  expect(await resolve('cli:x', { asker: 'program' })).toMatchObject({ allow: undefined });
  expect(await resolve('slack:me', { asker: 'webhook' })).toMatchObject({ allow: undefined, memory });
  expect(await resolve('slack:me', { asker: 'webhook', group: true })).toMatchObject({ memory: undefined });
  expect(await resolve('slack:you')).toMatchObject({ memory: undefined });
  const stranger = { guest: true, allow: undefined, mcp: undefined, memory: undefined };
  expect(await resolve('cli:x', { asker: 'webhook' })).toMatchObject(stranger);
});

test('a guest reaches a program only where it was named for guests', async () => {
  const files = { default: file('command: mine', 'Mine.'), bot: file('command: bot\nchats: ["slack:*", "cli:*"]') };
  const { resolve } = homeWith(files, { ...KEYS, AGENT_COMMAND: 'mine', OWNER_CHATS: 'sms:me' });
  const who = async (label, stored?) => {
    const { engine, instructions = '' } = await resolve(label, { asker: 'webhook', stored });
    return (engine.command ?? engine.kind) + instructions;
  };
  expect(await who('sms:you')).toBe('model');
  expect(await who('sms:me')).toBe('mineMine.');
  expect(await who('slack:you')).toBe('bot');
  expect(await who('sms:you', { agent: 'bot' })).toBe('bot');
  expect(await who('cli:default', { agent: 'bot' })).toBe('model');
});

describe('OWNER_CHATS', () => {
  const standing = (OWNER_CHATS, label) =>
    chatStanding(makeHome({ OWNER_CHATS }).context().settings, parseChatLabel(label));

  test.each([
    [' Telegram: 100 , slack:U1,', 'TELEGRAM:100', 'owner'],
    ['telegram:100 slack:U1', 'slack:U1', 'owner'],
    ['["telegram:-100"; "sms:+49 170"]', 'sms:+49 170', 'owner'],
    ['matrix:@me:example.org', 'matrix:@me:example.org', 'owner'],
    ['telegram:100', 'telegram:1000', 'guest'],
    ['slack:U1', 'slack:u1', 'guest'],
    ['telegram:Иван', 'telegram:Анна', 'guest'],
    ['cli:default', 'CLI:default', 'cli'],
  ])('%s makes %s %s', (list, label, expected) => expect(standing(list, label)).toBe(expected));

  test.each(['100', 'telegram:', 'telegram:*'])('%s is refused', (list) => {
    expect(() => standing(list, 'telegram:100')).toThrow('OWNER_CHATS has');
  });
});

test('`agents new`, `list`, `show` and `doctor` follow a file from made to broken', async () => {
  const home = makeHome({ ...KEYS, PATH: '/nowhere' });
  const path = (await home.arka('agents', 'new', 'support')).trim();
  expect(await home.arka('agents')).toMatch(/support +groq\/.*\n +claude +✗ .*npm install -g/);
  for (const name of ['Support', '../up', '']) expect((await home.run(['agents', 'new', name])).code).toBe(1);
  // The template's examples are right.
  home.write(path, home.read(path).replace(/^# (\w+:)/gm, '$1'));
  expect(await home.json('agents', 'show', 'support')).toMatchObject({ chats: ['slack:support*'], notes: [] });
  expect((await home.run(['doctor'])).stdout).toMatch(/no server named notes.*~\/shop is not there/s);
  home.write(path, file('isolate: perhaps'));
  for (const args of [['agents', 'show', 'support'], ['doctor']])
    expect(await home.run(args)).toMatchObject({ code: 1, stdout: expect.stringContaining(`${path}:2: isolate`) });
});

test('instructions and notes reach a model as its system message, and lead a program’s prompt', async () => {
  const { home, provider } = await withModel(['Hi.']);
  homeWith({ shop: file('model: openai:shop', 'Sell bicycles.'), echo: file('command: cat', 'Echo.') }, {}, home);
  home.write('config/agent-memory/MEMORY.md', 'Likes teal');
  await home.arka('ask', '--agent', 'shop', 'Hello');
  const system = { role: 'system', content: expect.stringMatching(/^Sell bicycles\..*Likes teal/s) };
  expect(provider.requests[0].model).toBe('shop');
  expect(provider.requests[0].messages[0]).toEqual(system);
  expect(await home.arka('ask', '--agent=echo', '--chat-id=b', 'Hello')).toMatch(
    /^\[Instructions\]\nEcho\..*teal.*Hello/s,
  );
});

test('a resumed run keeps its agent and model, and fails if their key is gone', async () => {
  const { home, provider } = await withModel(['Done.']);
  homeWith({ default: 'First.' }, {}, home);
  const id = await home.spawn('Work', '--sync');
  home.write('config/agents/default.md', file('command: echo other', 'Second.'));
  await home.run(['subagent', 'resume', id, 'More', '--sync'], { env: { OPENAI_MODELS: 'other' } });
  expect(provider.requests.map(({ model, messages }) => `${model} ${messages[0].content.slice(0, 6)}`)).toEqual([
    'test-model First.',
    'test-model First.',
  ]);
  const env = { OPENAI_API_KEY: '', OPENAI_BASE_URL: '' };
  expect((await home.run(['subagent', 'resume', id, 'More', '--sync'], { env })).stderr).toContain('OPENAI_API_KEY');
});

test.each(['variable', 'file'])('a command with a key in it runs from its %s, and is not stored', async (place) => {
  const command = 'echo ran # --token sk-live-0123456789abcdef';
  const { home } = homeWith(place === 'file' ? { default: file(`command: "${command}"`) } : {}, {
    AGENT_COMMAND: command,
  });
  const record = home.record(await home.spawn('Work', '--sync'));
  expect(record.result).toBe('ran');
  expect(JSON.stringify(record) + (await home.arka('agents', '--json'))).not.toContain('sk-live');
});

test('a routine is done by its agent, in that agent’s folder and time', async () => {
  const { home } = homeWith({ shop: file('command: pwd\ncwd: ~/shop\ntimeout: 2m') }, {});
  home.write('shop/stock.txt', '');
  expect((await home.run(['routines', 'add', 'daily', '--agent', 'shob', 'Count'])).stderr).toContain('no agent named');
  await home.arka('routines', 'add', 'daily', '--name', 'count', '--agent', 'shop', 'Count');
  expect(await home.arka('routines', 'show', 'count')).toContain('done by shop');
  await home.arka('routines', 'run', 'count');
  const [{ id }] = await home.json('subagent', 'list');
  expect(await home.arka('subagent', 'wait', id)).toBe(`${home.root}/shop\n`);
  expect(home.record(id).timeout).toBe(120);
});
