import { Refusal } from '../../../base/refusal.ts';
import type { Settings } from '../../../base/settings/settings.ts';
import { parseBoolean } from '../../../base/text.ts';
import { type Account, accountOf, distinct, firstSet, hostOf, listed, type Setting } from './account.ts';
import { PROVIDERS, type Provider, providerNamed, providerOfModel, UNSUPPORTED, variableOf } from './providers.ts';
import { servedModels } from './served-models.ts';

const OLLAMA_DEFAULTS = ['qwen3:8b', 'llama3.2:1b'];
/** OpenRouter moves up the default order unless one of these is set up, as in Python Arka. */
const BEFORE_OPENROUTER = ['gemini', 'groq', 'openai', 'anthropic'];

export interface Candidate {
  account: Account;
  model: Setting;
}

export interface ModelChoice {
  /** In the order to try them. They are all of one provider unless `fallsBack`. Empty when there is no model. */
  candidates: Candidate[];
  /** Whether the user gave a fallback list. Any failure then moves on to the next candidate. */
  fallsBack: boolean;
  /** Why the first candidate was chosen, or why the requested model is unavailable. */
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

interface Wish {
  /** Whether the user asked for this provider. A local server then need not be answering. */
  chosen: boolean;
  model?: Setting;
}

/** The models to try on a local server after any that the user named. Undefined if the server is not to be used. */
async function localModels(
  settings: Settings,
  account: Account,
  { chosen, model }: Wish,
): Promise<string[] | undefined> {
  const { provider, keys, ownBase, models } = account;
  const isOllama = provider.slug === 'ollama';
  // Other programs use ports such as 8000, so only Ollama is probed without being mentioned in the settings.
  const isMentioned = chosen || ownBase || keys.length > 0 || models.length > 0;
  if (!isMentioned && !isOllama) return undefined;
  const served = await servedModels(settings, account);
  if (served?.length) return served;
  if (!chosen && provider.slug !== 'vllm-cloud') return undefined;
  if (isOllama) return OLLAMA_DEFAULTS;
  return model || models.length > 0 ? [] : ['default'];
}

/** A provider's models, best first. None if it cannot be used. */
async function candidatesOf(settings: Settings, account: Account, wish: Wish): Promise<Candidate[]> {
  if (!isSetUp(account)) return [];
  const { provider } = account;
  const usual = account.models.length > 0 ? [] : [provider.model];
  const others = provider.local ? await localModels(settings, account, wish) : usual;
  if (!others) return [];
  const variable = provider.modelVariable ?? variableOf(provider, 'MODELS');
  const wanted = wish.model ? [wish.model] : [];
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
    if (model === undefined) return (await candidatesOf(settings, account, { chosen: true })).slice(0, 1);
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
  const rank = ({ provider: { slug } }: Account): number => {
    if (slug.startsWith('vllm')) return 0;
    return slug === 'openrouter' ? 1 : 2;
  };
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

/** Exactly the named model, with no fallback to another. */
async function fromName(settings: Settings, named: Setting): Promise<ModelChoice> {
  if (listed(named).length > 1) return fromList(settings, named);
  const reason = `${named.variable} names ${named.value}`;
  const prefix = /^[^:/]*/.exec(named.value)?.[0].toLowerCase() ?? '';
  if (UNSUPPORTED.includes(prefix))
    return { candidates: [], fallsBack: false, reason: `${reason}, which is not supported` };
  const prefixed = providerNamed(prefix);
  const provider = prefixed ?? providerFor(settings, named.value);
  const value = prefixed ? named.value.slice(prefix.length + 1) : named.value;
  const wish = { chosen: provider !== undefined, model: value ? { ...named, value } : undefined };
  for (const account of provider ? [accountOf(settings, provider)] : inDefaultOrder(settings)) {
    const [first] = await candidatesOf(settings, account, wish);
    if (first) return { candidates: [first], fallsBack: false, reason };
  }
  const needed = provider?.local ? provider.baseVariables?.[0] : provider && variableOf(provider, 'API_KEY');
  return { candidates: [], fallsBack: false, reason: `${reason}, which needs ${needed ?? "a provider's key"}` };
}

/** The choice that the preferred provider or model gives. Undefined if neither setting points to a provider. */
async function fromPreference(settings: Settings, model: Setting | undefined): Promise<ModelChoice | undefined> {
  const setting = firstSet(settings, ['AI_PREFERRED_PROVIDER', 'LLM_PROVIDER']);
  const preference = setting?.value.toLowerCase() === 'auto' ? undefined : setting;
  const provider = preference ? preferredProvider(preference) : model && providerFor(settings, model.value);
  const decisive = preference ?? (provider && model);
  if (!decisive) return undefined;
  const reason = `${decisive.variable} is ${decisive.value}`;
  if (!provider) return { candidates: [], fallsBack: false, reason: `${reason}, which is not supported` };
  const candidates = await candidatesOf(settings, accountOf(settings, provider), { chosen: true, model });
  const lack = provider.local ? 'has no address' : 'has no key';
  return { candidates, fallsBack: false, reason: candidates[0] ? reason : `${reason}, which ${lack}` };
}

/** Python Arka's default settings have `LLM_FALLBACK=1`, so a mere on, off or auto is not a list. */
function fallbackList(settings: Settings): Setting | undefined {
  return ['LLM_FALLBACK_CHAT', 'LLM_FALLBACK', 'LLM_FALLBACK_CHAIN']
    .map((name) => firstSet(settings, [name]))
    .find((setting) => setting && parseBoolean(setting.value) === undefined && setting.value.toLowerCase() !== 'auto');
}

/** Chooses by `named`, or else by the user's variables. The only requests are to local servers, for their models. */
export async function chooseModel(settings: Settings, named?: Setting): Promise<ModelChoice> {
  if (named) return fromName(settings, named);
  const list = fallbackList(settings);
  if (list) return fromList(settings, list);

  const model = firstSet(settings, ['AI_PREFERRED_MODEL', 'LLM_MODEL']);
  const preferred = await fromPreference(settings, model);
  if (preferred?.candidates[0]) return preferred;
  // If the preferred provider was skipped, its model means nothing to another.
  const wish = { chosen: false, model: preferred ? undefined : model };
  const skipped = preferred ? ` (${preferred.reason})` : '';
  for (const account of inDefaultOrder(settings)) {
    const candidates = await candidatesOf(settings, account, wish);
    if (candidates[0]) return { candidates, fallsBack: false, reason: whyUsable(account) + skipped };
  }
  return preferred ?? { candidates: [], fallsBack: false, reason: '' };
}
