import * as v from 'valibot';
import { withDeadline } from '../../../base/deadline.ts';
import type { Settings } from '../../../base/settings/settings.ts';
import type { Account } from './account.ts';

const PROBE_SECONDS = 1.5;
const MOST_CHARS = 4_000_000;
/** Ollama's default is usually 4,096, which one file fills. More than this strains a laptop's memory. */
const OLLAMA_WINDOW = 16_384;
const NOT_FOR_CHAT = /embed|bge-|minilm|rerank|bert|llava|vision|moondream|minicpm-v|\dvl\b|-vl\b|whisper/i;

const count = v.fallback(v.optional(v.number()), undefined);
const ollamaModel = v.object({
  name: v.string(),
  remote_host: v.nullish(v.string()),
  capabilities: v.nullish(v.array(v.string())),
  context_length: count,
});
const ollamaList = v.object({ models: v.nullable(v.array(ollamaModel), []) });
const ollamaDetails = v.object({
  parameters: v.nullish(v.string(), ''),
  model_info: v.nullish(v.record(v.string(), v.unknown()), {}),
});
/** vLLM, llama-server and the rest each have their own word for the window. */
const modelList = v.object({
  data: v.array(
    v.object({
      id: v.string(),
      max_model_len: count,
      context_length: count,
      meta: v.nullish(v.object({ n_ctx: count })),
    }),
  ),
});

/** The URL of Ollama's native API. The account's address is that of its OpenAI-compatible one. */
export function ollamaAddress({ base }: Account, path: string): string {
  return base.value.replace(/\/v\d\w*$/, `/api/${path}`);
}

/** A GET, or a POST of `json`. Undefined unless the server answers in time and matches `schema`. */
async function probe<T>(
  settings: Settings,
  { keys }: Account,
  { address, json }: { address: string; json?: object },
  schema: v.GenericSchema<unknown, T>,
): Promise<T | undefined> {
  const { bearer, send, textOf } = await import('./wire/http.ts');
  return withDeadline({ seconds: PROBE_SECONDS, late: undefined }, async ({ signal }) => {
    const method = json ? 'POST' : 'GET';
    const body = json && JSON.stringify(json);
    const incoming = await send(settings, address, { method, body, headers: bearer(keys[0]?.value), signal });
    return v.parse(schema, JSON.parse(await textOf(incoming, MOST_CHARS)));
  }).catch(() => undefined);
}

/** A cloud model would send the conversation off the machine, so it is used only when it is named. */
function isLocalChatModel({ name, remote_host, capabilities }: v.InferOutput<typeof ollamaModel>): boolean {
  if (remote_host || name.endsWith('cloud')) return false;
  return capabilities?.length ? capabilities.includes('completion') : !NOT_FOR_CHAT.test(name);
}

/** The chat models that a local server has, or undefined if it does not answer as one. */
export async function servedModels(settings: Settings, account: Account): Promise<string[] | undefined> {
  if (account.provider.slug === 'ollama') {
    const list = await probe(settings, account, { address: ollamaAddress(account, 'tags') }, ollamaList);
    return list?.models.filter(isLocalChatModel).map(({ name }) => name);
  }
  const list = await probe(settings, account, { address: `${account.base.value}/models` }, modelList);
  return list?.data.map(({ id }) => id).filter((name) => !NOT_FOR_CHAT.test(name));
}

export async function servedWindow(settings: Settings, account: Account, model: string): Promise<number | undefined> {
  const list = await probe(settings, account, { address: `${account.base.value}/models` }, modelList);
  const served = list?.data.find(({ id }) => id === model);
  return served?.max_model_len ?? served?.meta?.n_ctx ?? served?.context_length;
}

/** The `num_ctx` to request. Ollama reloads a model when that changes, so a larger one already loaded is kept. */
export async function ollamaWindow(
  settings: Settings,
  account: Account,
  model: string,
  local: boolean,
): Promise<number> {
  const [details, running] = await Promise.all([
    probe(settings, account, { address: ollamaAddress(account, 'show'), json: { model } }, ollamaDetails),
    probe(settings, account, { address: ollamaAddress(account, 'ps') }, ollamaList),
  ]);
  const trained = Number(details?.model_info[`${details.model_info['general.architecture']}.context_length`]);
  if (trained && !local) return trained;
  const inModelfile = Number(/^num_ctx\s+(\d+)/m.exec(details?.parameters ?? '')?.[1]);
  const chosen = inModelfile || settings.variables.whole('OLLAMA_CONTEXT_LENGTH', 0, 0);
  const loaded = running?.models.find(({ name }) => [model, `${model}:latest`].includes(name));
  return Math.min(trained || Number.POSITIVE_INFINITY, chosen || Math.max(OLLAMA_WINDOW, loaded?.context_length ?? 0));
}
