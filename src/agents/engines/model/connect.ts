import type { LanguageModel } from 'ai';
import type { Candidate } from './choose-model.ts';

/** Loads only the one provider's library. Address and key are always given, or it would read variables of its own. */
export async function connect({ account, model }: Candidate, apiKey: string | undefined): Promise<LanguageModel> {
  const { slug, protocol } = account.provider;
  const options = { baseURL: account.base.value, apiKey };
  if (protocol === 'anthropic') return (await import('@ai-sdk/anthropic')).createAnthropic(options)(model.value);
  if (protocol === 'gemini') return (await import('@ai-sdk/google')).createGoogleGenerativeAI(options)(model.value);
  if (protocol === 'openai' && !account.ownBase) {
    return (await import('@ai-sdk/openai')).createOpenAI(options).responses(model.value);
  }
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  // Mistral refuses fields that it does not know, and reports usage unasked.
  return createOpenAICompatible({ ...options, name: slug, includeUsage: slug !== 'mistral' })(model.value);
}
