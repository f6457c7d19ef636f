import type { LanguageModelV3, LanguageModelV3StreamPart } from '@ai-sdk/provider';
import type { Settings } from '../../../../base/settings/settings.ts';
import type { Account } from '../account.ts';
import type { Candidate } from '../choose-model.ts';
import { speaksOllama } from '../place.ts';
import { PROVIDERS, type Protocol } from '../providers.ts';
import type { Call } from './call.ts';
import type { Exchange } from './exchange.ts';

interface Options {
  baseURL: string;
  apiKey: string | undefined;
  fetch: typeof fetch;
}

/** These are chat completions with rules of their own, which hold however the address was given. */
const DIALECTS: Protocol[] = ['groq', 'mistral', 'deepseek', 'openrouter'];

/** Each maker's own library knows what its models must be sent back. Only the chosen one is loaded. */
const LIBRARIES: Record<Protocol, (options: Options, candidate: Candidate) => Promise<LanguageModelV3>> = {
  anthropic: async (options, { model }) => (await import('@ai-sdk/anthropic')).createAnthropic(options)(model.value),
  gemini: async (options, { model }) => (await import('@ai-sdk/google')).createGoogleGenerativeAI(options)(model.value),
  openai: async (options, { model }) => (await import('@ai-sdk/openai')).createOpenAI(options).responses(model.value),
  groq: async (options, { model }) => (await import('@ai-sdk/groq')).createGroq(options)(model.value),
  mistral: async (options, { model }) => (await import('@ai-sdk/mistral')).createMistral(options)(model.value),
  deepseek: async (options, { model }) => (await import('@ai-sdk/deepseek')).createDeepSeek(options)(model.value),
  openrouter: async (options, { model }) =>
    (await import('@openrouter/ai-sdk-provider'))
      .createOpenRouter({ ...options, compatibility: 'strict' })
      .chat(model.value),
  chat: async (options, { account, model }) =>
    (await import('@ai-sdk/openai-compatible')).createOpenAICompatible({
      ...options,
      // It keeps Gemini's thought signatures under this name, and sends back only those under `google`.
      name: 'google',
      // Cohere refuses the field that asks for usage.
      includeUsage: account.provider.slug !== 'cohere',
    })(model.value),
};

function protocolOf({ provider, base, ownBase }: Account): Protocol {
  if (provider.protocol !== 'openai' || !ownBase) return provider.protocol;
  const { origin } = new URL(base.value);
  const maker = PROVIDERS.find((other) => DIALECTS.includes(other.protocol) && other.base.startsWith(`${origin}/`));
  return maker?.protocol ?? 'chat';
}

/** A model is kept, as each new one builds its schemas again. Its requests are told apart by their signals. */
const models = new Map<string, LanguageModelV3>();
const exchanges = new WeakMap<AbortSignal, Exchange>();

const throughExchange: typeof fetch = (address, options) =>
  (exchanges.get(options?.signal as AbortSignal) as Exchange).fetch(address, options);

async function modelFor(
  protocol: Protocol,
  candidate: Candidate,
  apiKey: string | undefined,
): Promise<LanguageModelV3> {
  const { provider, base } = candidate.account;
  const name = JSON.stringify([provider.slug, base.value, protocol, apiKey, candidate.model.value]);
  const options = { baseURL: base.value, apiKey, fetch: throughExchange };
  const model = models.get(name) ?? (await LIBRARIES[protocol](options, candidate));
  models.set(name, model);
  return model;
}

/** Starts a model's answer. Address and key are always given, or a library would read variables of its own. */
export async function connect(
  settings: Settings,
  call: Call,
  exchange: Exchange,
): Promise<AsyncIterable<LanguageModelV3StreamPart>> {
  const { candidate, apiKey, prompt, tools } = call;
  const { account } = candidate;
  if (speaksOllama(account)) return (await import('./ollama.ts')).ollamaStream(settings, call, exchange);
  const protocol = protocolOf(account);
  const model = await modelFor(protocol, candidate, apiKey);
  const { signal: abortSignal } = new AbortController();
  exchanges.set(abortSignal, exchange);
  const isResponses = protocol === 'openai';
  const { stream } = await model.doStream({
    prompt,
    abortSignal,
    // Unless told not to, the Responses API makes every argument required, and keeps the conversation.
    tools: tools.length > 0 ? tools.map((tool) => (isResponses ? { ...tool, strict: false } : tool)) : undefined,
    providerOptions: isResponses ? { openai: { store: false } } : undefined,
    includeRawChunks: protocol === 'chat',
  });
  return stream;
}
