import * as v from 'valibot';
import type { Account } from './account.ts';

const PROBE_MS = 1500;
const NOT_FOR_CHAT = /embed|bge-|minilm|rerank|bert|llava|vision|moondream|minicpm-v|\dvl\b|-vl\b|whisper/i;

const tagsSchema = v.object({ models: v.nullable(v.array(v.object({ name: v.string() })), []) });
const modelsSchema = v.object({ data: v.array(v.object({ id: v.string() })) });

/** The chat models that a local server has, or undefined if it does not answer as one. */
export async function servedModels({ provider, base, keys }: Account): Promise<string[] | undefined> {
  const isOllama = provider.slug === 'ollama';
  try {
    const response = await fetch(isOllama ? base.value.replace(/\/v\d\w*$/, '/api/tags') : `${base.value}/models`, {
      headers: keys[0] ? { authorization: `Bearer ${keys[0].value}` } : {},
      redirect: 'error',
      signal: AbortSignal.timeout(PROBE_MS),
    });
    const body = await response.json();
    const names = isOllama
      ? v.parse(tagsSchema, body).models.map(({ name }) => name)
      : v.parse(modelsSchema, body).data.map(({ id }) => id);
    return names.filter((name) => !NOT_FOR_CHAT.test(name));
  } catch {
    return undefined;
  }
}
