/** `openai` is OpenAI's own Responses API; `chat` is plain chat completions, which most others speak. */
export type Protocol = 'openai' | 'anthropic' | 'gemini' | 'groq' | 'mistral' | 'deepseek' | 'openrouter' | 'chat';

export interface Provider {
  slug: string;
  protocol: Protocol;
  /** Empty when there is no usual address. */
  base: string;
  /** Empty for a server that is asked what it has. */
  model: string;
  /** The context window of `model`, so that most users never need the price catalogue loaded for it. */
  window?: number;
  /** A server of the user's own, which needs no key. */
  local?: boolean;
  aliases?: string[];
  /** Read besides `<SLUG>_API_KEY`, `<SLUG>_API_BASE` and `<SLUG>_MODELS`, and before them. */
  keyVariables?: string[];
  baseVariables?: string[];
  modelVariable?: string;
  /** The names of its own models, for a model that is given without its provider. */
  family?: RegExp;
}

function hosted(slug: string, base: string, model: string, window?: number, more: Partial<Provider> = {}): Provider {
  return { slug, protocol: 'chat', base: `https://${base}`, model, window, ...more };
}

function local(slug: string, port: number | undefined, more: Partial<Provider> = {}): Provider {
  return { slug, protocol: 'chat', base: port ? `http://127.0.0.1:${port}/v1` : '', model: '', local: true, ...more };
}

/** In the order in which they are tried when none is preferred. */
export const PROVIDERS: readonly Provider[] = [
  local('vllm-cloud', undefined, { baseVariables: ['VLLM_CLOUD_URL'], modelVariable: 'VLLM_CLOUD_MODEL' }),
  local('vllm', 8000, { baseVariables: ['VLLM_API_URL', 'VLLM_HOST'], modelVariable: 'VLLM_MODEL' }),
  hosted('gemini', 'generativelanguage.googleapis.com/v1beta', 'gemini-flash-latest', 1_048_576, {
    protocol: 'gemini',
    aliases: ['google'],
    keyVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    baseVariables: ['GEMINI_BASE_URL', 'GOOGLE_GEMINI_BASE_URL'],
    family: /^gemini-/,
  }),
  hosted('groq', 'api.groq.com/openai/v1', 'openai/gpt-oss-120b', 131_072, {
    protocol: 'groq',
    family: /-(versatile|instant)$/,
  }),
  local('ollama', 11434, { baseVariables: ['OLLAMA_HOST'], modelVariable: 'OLLAMA_CHAT_MODEL' }),
  hosted('anthropic', 'api.anthropic.com/v1', 'claude-sonnet-5-5', 1_000_000, {
    protocol: 'anthropic',
    baseVariables: ['ANTHROPIC_BASE_URL'],
    family: /^claude-/,
  }),
  hosted('openai', 'api.openai.com/v1', 'gpt-5.4-mini', 400_000, {
    protocol: 'openai',
    baseVariables: ['OPENAI_BASE_URL'],
    family: /^(gpt-\d|o\d)/,
  }),
  hosted('xai', 'api.x.ai/v1', 'grok-4.7', 500_000, { family: /^grok-/ }),
  hosted('deepseek', 'api.deepseek.com/v1', 'deepseek-flash', 1_000_000, {
    protocol: 'deepseek',
    family: /^deepseek-(chat|reasoner|flash|pro|v4)/,
  }),
  hosted('moonshot', 'api.moonshot.ai/v1', 'kimi-k3', 1_048_576, { aliases: ['kimi'], family: /^(moonshot|kimi)-/ }),
  hosted('zai', 'api.z.ai/api/paas/v4', 'glm-5.3-flash', 1_000_000, { aliases: ['glm'], family: /^glm-/ }),
  hosted('minimax', 'api.minimax.io/v1', 'MiniMax-M3', 1_000_000, { family: /^MiniMax-/ }),
  hosted('venice', 'api.venice.ai/api/v1', 'venice-uncensored-1-2', undefined, { family: /^venice-/ }),
  hosted('sakana', 'api.sakana.ai/v1', 'fugu', undefined, { aliases: ['fugu'], family: /^fugu/ }),
  hosted('openrouter', 'openrouter.ai/api/v1', 'meta-llama/llama-3.3-70b-instruct', 131_072, {
    protocol: 'openrouter',
  }),
  hosted('mistral', 'api.mistral.ai/v1', 'mistral-small-latest', 262_144, {
    protocol: 'mistral',
    family: /^(mistral|ministral|magistral|codestral)-.*latest$/,
  }),
  hosted('cohere', 'api.cohere.ai/compatibility/v1', 'command-r-plus-08-2024', 128_000, {
    family: /^command-.*\d{4}$/,
  }),
  hosted('together', 'api.together.ai/v1', 'zai-org/GLM-5.3-Flash', 1_048_575),
  hosted('fireworks', 'api.fireworks.ai/inference/v1', 'accounts/fireworks/models/glm-5p3-flash', 1_048_573, {
    family: /^accounts\//,
  }),
  hosted('huggingface', 'router.huggingface.co/v1', 'meta-llama/Llama-3.3-70B-Instruct', 131_072, {
    keyVariables: ['HF_TOKEN'],
    baseVariables: ['HF_API_BASE'],
  }),
  local('litellm', 4000),
  local('lmstudio', 1234),
  local('exo', 52415),
];

/** Providers that only Python Arka supports. A setting that names one is skipped. */
export const UNSUPPORTED: readonly string[] = ['azure', 'bedrock', 'perplexity'];

export function providerNamed(name: string): Provider | undefined {
  const slug = name.trim().toLowerCase().replace('_', '-');
  return PROVIDERS.find((provider) => provider.slug === slug || provider.aliases?.includes(slug));
}

/** Ollama's names have a tag after a colon, and OpenRouter's a maker before a slash. */
export function providerOfModel(model: string): Provider | undefined {
  if (/^[^/]+:/.test(model)) return providerNamed('ollama');
  const own = PROVIDERS.find(({ family }) => family?.test(model));
  return own ?? (model.includes('/') ? providerNamed('openrouter') : undefined);
}

export function variableOf({ slug }: Provider, suffix: string): string {
  return `${slug.toUpperCase().replace('-', '_')}_${suffix}`;
}

/** The variables that may hold a provider's key. Each may also end in `S`, for a list, or in a number. */
export function keyVariablesOf(provider: Provider): string[] {
  const aliased = (provider.aliases ?? []).map((alias) => `${alias.toUpperCase()}_API_KEY`);
  return [...(provider.keyVariables ?? []), variableOf(provider, 'API_KEY'), ...aliased];
}
