import { expect, test } from 'vitest';
import { accountOf } from '../../src/agents/engines/model/account.ts';
import { chooseModel, labelOf } from '../../src/agents/engines/model/choose-model.ts';
import { providerNamed } from '../../src/agents/engines/model/providers.ts';
import { resolveAgent } from '../../src/agents/resolve-agent.ts';
import { makeHome } from '../helpers/home.ts';
import { needs } from '../helpers/needs.ts';
import { answer, serve } from './setup.ts';

const settingsWith = (env) => makeHome(env).context().settings;
const choose = (env) => resolveAgent(settingsWith(env), { work: 'answer', asker: 'person' });

test.each([
  [{ AGENT_COMMAND: 'cat', GROQ_API_KEY: 'k' }, /^command$/, 'AGENT_COMMAND'],
  [{ GOOGLE_API_KEY: 'k', GROQ_API_KEY: 'k' }, /^gemini\//, 'GOOGLE_API_KEY is set'],
  [{ OPENROUTER_API_KEY: 'k', XAI_API_KEY: 'k' }, /^openrouter\//, 'OPENROUTER_API_KEY'],
  [{ OPENROUTER_API_KEY: 'k', OPENAI_API_KEY_2: 'k' }, /^openai\//, 'OPENAI_API_KEY_2'],
  [{ LLM_PROVIDER: 'Kimi', LLM_MODEL: 'm', MOONSHOT_API_KEY: 'k', GROQ_API_KEY: 'k' }, /^moonshot\/m$/, 'LLM_PROVIDER'],
  [{ LLM_MODEL: 'claude-x', ANTHROPIC_API_KEY: 'k', GROQ_API_KEY: 'k' }, /^anthropic\/claude-x$/, 'LLM_MODEL'],
  [{ LLM_MODEL: 'qwen3:8b', OPENAI_API_BASE: 'http://127.0.0.1:0/v1' }, /^openai\/qwen3:8b$/, 'LLM_MODEL'],
  [{ HF_TOKEN: 'k', HUGGINGFACE_MODELS: 'a/b, c/d' }, /^huggingface\/a\/b$/, 'HF_TOKEN'],
  [{ AI_PREFERRED_PROVIDER: 'azure', GROQ_API_KEY: 'k' }, /^groq\//, 'not supported'],
  [{ AI_PREFERRED_PROVIDER: 'ollama', GROQ_API_KEY: 'k' }, /^ollama\/qwen3:8b$/, 'AI_PREFERRED_PROVIDER'],
  [{ LMSTUDIO_API_BASE: '127.0.0.1:0', XAI_API_KEY: 'k', VLLM_HOST: '127.0.0.1:0' }, /^xai\//, 'XAI_API_KEY'],
])('%o chooses %s', async (env, label, reason) => {
  const engine = await choose(env);
  expect(engine.label).toMatch(label);
  expect(engine.reason).toContain(reason);
});

test('the stock .env with one key added uses that key, and not the skipped provider’s model', async () => {
  const home = makeHome();
  const stock = ['GEMINI_API_KEY=your_gemini_api_key_here', 'AI_PREFERRED_PROVIDER=gemini', 'LLM_FALLBACK=1'];
  home.write('config/.env', [...stock, 'AI_PREFERRED_MODEL=gemini-2.0-flash', 'ARKA_GROQ_API_KEY=k'].join('\r\n'));
  expect(await resolveAgent(home.context().settings, { work: 'answer', asker: 'person' })).toMatchObject({
    label: 'groq/openai/gpt-oss-120b',
    reason: 'GROQ_API_KEY is set (AI_PREFERRED_PROVIDER is gemini, which has no key)',
  });
});

test('a fallback list is the whole list, in each of its spellings', async () => {
  const LLM_FALLBACK = 'xai:grok, google/g1, openrouter:a/b:free, claude-x, llama3.2:1b, bedrock:z';
  const keys = { GEMINI_API_KEY: 'k', OPENROUTER_API_KEY: 'k', ANTHROPIC_API_KEY: 'k', GROQ_API_KEY: 'k' };
  const { candidates } = await chooseModel(settingsWith({ LLM_FALLBACK, ...keys }));
  expect(candidates.map(labelOf)).toEqual([
    'gemini/g1',
    'openrouter/a/b:free',
    'anthropic/claude-x',
    'ollama/llama3.2:1b',
  ]);
  await expect(choose({ LLM_FALLBACK: 'xai:grok', ...keys })).rejects.toThrow('no provider in LLM_FALLBACK has a key');
});

test.each([
  ['ollama', 'OLLAMA_HOST', '0.0.0.0:11434', 'http://127.0.0.1:11434/v1'],
  ['ollama', 'OLLAMA_HOST', '0.0.0.0', 'http://127.0.0.1:11434/v1'],
  ['ollama', 'OLLAMA_HOST', 'https://box.example/ollama/', 'https://box.example/ollama/v1'],
  ['vllm', 'VLLM_HOST', 'box', 'http://box:8000/v1'],
  ['vllm-cloud', 'VLLM_CLOUD_URL', 'box.example', 'https://box.example/v1'],
  ['anthropic', 'ANTHROPIC_BASE_URL', 'https://box.example', 'https://box.example/v1'],
  ['gemini', 'GEMINI_API_BASE', 'https://box.example/v1beta/', 'https://box.example/v1beta'],
  ['openai', 'OPENAI_BASE_URL', 'box.example/v1/chat/completions', 'https://box.example/v1'],
])('%s reads %s=%s', (slug, variable, value, address) => {
  expect(accountOf(settingsWith({ [variable]: value }), providerNamed(slug)).base.value).toBe(address);
});

test('bad values name their variable', async () => {
  await expect(choose({ LLM_PROVIDER: 'olama' })).rejects.toThrow('LLM_PROVIDER names an unknown provider');
  await expect(choose({ OPENAI_BASE_URL: 'ftp://x' })).rejects.toThrow('OPENAI_BASE_URL is not an http');
});

test('Ollama counts when it answers with a chat model, and a model without tools still answers', async () => {
  const script = ({ tools }) => (tools.length > 0 ? { status: 400, text: 'tiny:1b does not support tools' } : 'Hi.');
  const ollama = await serve(script, ['nomic-embed-text:latest', 'llava:7b', 'tiny:1b']);
  const home = makeHome({ OLLAMA_HOST: ollama.host.replace('127.0.0.1', '0.0.0.0') });
  expect(await answer(home, { tools: { allow: [] } })).toMatchObject({
    error: undefined,
    text: 'Hi.',
    notes: ['ollama/tiny:1b cannot use tools, so it answers without them.'],
  });
  expect(ollama.requests[1].path).toBe('/api/chat');
  expect((await choose({ OLLAMA_HOST: ollama.host, OLLAMA_CHAT_MODEL: 'mine' })).label).toBe('ollama/mine');
  const empty = await serve([], ['nomic-embed-text:latest']);
  await expect(choose({ OLLAMA_HOST: empty.host })).rejects.toThrow('no engine is set up');
});

test('a local server that is mentioned is asked for its model', async () => {
  const server = await serve([], ['loaded']);
  expect((await choose({ LMSTUDIO_API_BASE: server.host })).label).toBe('lmstudio/loaded');
});

test('with no engine, a spawn is refused with the ways to set one up', async () => {
  const home = makeHome();
  const { code, stderr } = await home.run(['subagent', 'spawn', 'hello']);
  expect(code).toBe(1);
  expect(stderr).toMatch(/ANTHROPIC_API_KEY.*AGENT_COMMAND.*Ollama/);
  expect(home.has('.config/fish')).toBe(false);
});

test('the fish function gets a sub-agent’s task as one argument, and never a question', async () => {
  needs('fish');
  const home = makeHome();
  home.write('.config/fish/functions/agent.fish', 'function agent\n  printf "%s <%s>" (count $argv) $argv\nend\n');
  const task = `it's "$HOME" (touch a) $(touch b); touch c *\n  second line \\`;
  const id = await home.spawn(task, '--sync');
  expect(home.record(id)).toMatchObject({ status: 'done', engine: 'fish agent', result: `1 <${task}>` });
  expect(['a', 'b', 'c'].filter(home.has)).toEqual([]);
  expect((await home.run(['ask', 'hello'])).stderr).toContain('no engine is set up');
});

test('a fish that never starts is given up on', async () => {
  needs('fish');
  const home = makeHome();
  home.write('.config/fish/config.fish', 'sleep 60\n');
  await expect(resolveAgent(home.context().settings, { work: 'subagent', asker: 'person' })).rejects.toThrow(
    'no engine is set up',
  );
});
