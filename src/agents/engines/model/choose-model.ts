import { Refusal } from '../../../base/refusal.ts';
import type { Settings } from '../../../base/settings/settings.ts';
import { type Account, accountOf, distinct, firstSet, hostOf, listed, type Setting } from './account.ts';
import { PROVIDERS, type Provider, providerNamed, providerOfModel, UNSUPPORTED, variableOf } from './providers.ts';
import { servedModels } from './served-models.ts';

const ON_OR_OFF = /^([01]|true|false|yes|no|on|off|auto)$/i;
const OLLAMA_DEFAULTS = ['qwen3:8b', 'llama3.2:1b'];
/** With a key for one of these, OpenRouter waits its turn. */
const BEFORE_OPENROUTER = ['gemini', 'groq', 'openai', 'anthropic'];

export interface Candidate {
  account: Account;
  model: Setting;
}

export interface ModelChoice {
  /** In the order to try them. They are all of one provider unless `fallsBack`. Empty when there is no model. */
  candidates: Candidate[];
  /** Whether the user listed them, which lets any failure move on to the next. */
  fallsBack: boolean;
  /** Why the first one, or what was asked for and could not be had. */
  reason: string;
}

export function labelOf({ account, model }: Candidate): string {
  return `${account.provider.slug}/${model.value}`;
}

function isSetUp({ provider, keys, ownBase, base }: Account): boolean {
  if (provider.local) return base.value !== '';
  // A chat-completions server of the user's own often has no keys.
  return keys.length > 0 || (ownBase && provider.slug === 'openai');
}

/** A provider's models, best first. None if it cannot be used. A `chosen` local server need not be answering. */
async function candidatesOf(
  settings: Settings,
  account: Account,
  chosen: boolean,
  wanted: Setting[],
): Promise<Candidate[]> {
  if (!isSetUp(account)) return [];
  const { provider, keys, ownBase } = account;
  const isOllama = provider.slug === 'ollama';
  const variable = provider.modelVariable ?? variableOf(provider, 'MODELS');
  let others = account.models.length > 0 ? [] : [provider.model];
  if (provider.local) {
    // Other programs use ports such as 8000, so only Ollama is looked for without being mentioned.
    if (!chosen && !isOllama && !ownBase && keys.length + account.models.length === 0) return [];
    const served = await servedModels(settings, account);
    if (!served?.length && !chosen && provider.slug !== 'vllm-cloud') return [];
    const named = wanted.length + account.models.length > 0;
    others = served?.length ? served : isOllama ? OLLAMA_DEFAULTS : named ? [] : ['default'];
  }
  const models = distinct([...wanted, ...account.models, ...others.map((value) => ({ value, variable }))]);
  return models.map((model) => ({ account, model }));
}

function parseEntry(entry: string): { provider: Provider | undefined; model?: string } {
  const [, prefix = '', model] = /^([^:/]+)(?:[:/](.+))?$/.exec(entry) ?? [];
  if (UNSUPPORTED.includes(prefix.toLowerCase())) return { provider: undefined };
  const provider = providerNamed(prefix);
  return provider ? { provider, model } : { provider: providerOfModel(entry) ?? providerNamed('ollama'), model: entry };
}

async function fromList(settings: Settings, list: Setting): Promise<ModelChoice> {
  const { variable } = list;
  const entries = listed(list).map(async ({ value }): Promise<Candidate[]> => {
    const { provider, model } = parseEntry(value);
    if (!provider) return [];
    const account = accountOf(settings, provider);
    if (model === undefined) return (await candidatesOf(settings, account, true, [])).slice(0, 1);
    return isSetUp(account) ? [{ account, model: { value: model, variable } }] : [];
  });
  const candidates = (await Promise.all(entries)).flat();
  const reason = candidates[0] ? `it is the first usable entry of ${variable}` : `no provider in ${variable} has a key`;
  return { candidates, fallsBack: true, reason };
}

function preferredProvider(setting: Setting): Provider | undefined {
  const provider = providerNamed(setting.value);
  if (provider || [...UNSUPPORTED, 'auto'].includes(setting.value.toLowerCase())) return provider;
  const hint = `Use one of: ${PROVIDERS.map(({ slug }) => slug).join(', ')}.`;
  throw new Refusal('invalid', `${setting.variable} names an unknown provider, "${setting.value}"`, hint);
}

function inDefaultOrder(settings: Settings): Account[] {
  const accounts = PROVIDERS.map((provider) => accountOf(settings, provider));
  if (accounts.some((account) => BEFORE_OPENROUTER.includes(account.provider.slug) && isSetUp(account)))
    return accounts;
  const rank = ({ provider: { slug } }: Account): number =>
    slug.startsWith('vllm') ? 0 : slug === 'openrouter' ? 1 : 2;
  return accounts.sort((a, b) => rank(a) - rank(b));
}

function whyUsable(account: Account): string {
  const { provider, keys, base, ownBase } = account;
  if (provider.local && provider.slug !== 'vllm-cloud') return `${provider.slug} answers at ${hostOf(account)}`;
  return ownBase ? `${base.variable} points to ${hostOf(account)}` : `${keys[0]?.variable} is set`;
}

/** A server of the user's own may serve a model of any name. */
function providerFor(settings: Settings, model: string): Provider | undefined {
  return firstSet(settings, ['OPENAI_BASE_URL', 'OPENAI_API_BASE']) ? providerNamed('openai') : providerOfModel(model);
}

/** Exactly what was named: no other model stands in for it. */
async function fromName(settings: Settings, named: Setting): Promise<ModelChoice> {
  if (listed(named).length > 1) return fromList(settings, named);
  const reason = `${named.variable} names ${named.value}`;
  const prefix = /^[^:/]*/.exec(named.value)?.[0].toLowerCase() ?? '';
  if (UNSUPPORTED.includes(prefix))
    return { candidates: [], fallsBack: false, reason: `${reason}, which is not supported` };
  const prefixed = providerNamed(prefix);
  const provider = prefixed ?? providerFor(settings, named.value);
  const value = prefixed ? named.value.slice(prefix.length + 1) : named.value;
  for (const account of provider ? [accountOf(settings, provider)] : inDefaultOrder(settings)) {
    const [first] = await candidatesOf(settings, account, provider !== undefined, value ? [{ ...named, value }] : []);
    if (first) return { candidates: [first], fallsBack: false, reason };
  }
  const needed = provider?.local ? provider.baseVariables?.[0] : provider && variableOf(provider, 'API_KEY');
  return { candidates: [], fallsBack: false, reason: `${reason}, which needs ${needed ?? "a provider's key"}` };
}

/** Reads the user's variables and, at most, asks local servers what they have. `named` goes before the variables. */
export async function chooseModel(settings: Settings, named?: Setting): Promise<ModelChoice> {
  if (named) return fromName(settings, named);
  const list = ['LLM_FALLBACK_CHAT', 'LLM_FALLBACK', 'LLM_FALLBACK_CHAIN']
    .map((name) => firstSet(settings, [name]))
    .find((setting) => setting && !ON_OR_OFF.test(setting.value));
  if (list) return fromList(settings, list);

  const provider = firstSet(settings, ['AI_PREFERRED_PROVIDER', 'LLM_PROVIDER']);
  const model = firstSet(settings, ['AI_PREFERRED_MODEL', 'LLM_MODEL']);
  const preference = provider?.value.toLowerCase() === 'auto' ? undefined : provider;
  const preferred = preference ? preferredProvider(preference) : model && providerFor(settings, model.value);
  const asked = preference ?? (preferred && model);
  let skipped = '';
  if (asked) {
    const candidates = preferred
      ? await candidatesOf(settings, accountOf(settings, preferred), true, model ? [model] : [])
      : [];
    if (candidates[0]) return { candidates, fallsBack: false, reason: `${asked.variable} is ${asked.value}` };
    const lack = !preferred ? 'is not supported' : preferred.local ? 'has no address' : 'has no key';
    skipped = `${asked.variable} is ${asked.value}, which ${lack}`;
  }
  for (const account of inDefaultOrder(settings)) {
    // A skipped provider's model means nothing to another.
    const candidates = await candidatesOf(settings, account, false, model && !asked ? [model] : []);
    if (candidates[0])
      return { candidates, fallsBack: false, reason: whyUsable(account) + (skipped && ` (${skipped})`) };
  }
  return { candidates: [], fallsBack: false, reason: skipped };
}
