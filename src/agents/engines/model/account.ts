import { Refusal } from '../../../base/refusal.ts';
import { isSet } from '../../../base/settings/env-files.ts';
import type { Settings } from '../../../base/settings/settings.ts';
import { keyVariablesOf, type Provider, variableOf } from './providers.ts';

/** A value and the variable that sets it, so that an error can name what to change. */
export interface Setting {
  value: string;
  variable: string;
}

/** What the user's variables say about one provider. */
export interface Account {
  provider: Provider;
  base: Setting;
  /** Whether a variable set the address. */
  ownBase: boolean;
  keys: Setting[];
  models: Setting[];
}

export function firstSet({ variables }: Settings, names: string[]): Setting | undefined {
  const variable = names.find((name) => variables.text(name) !== undefined);
  return variable === undefined ? undefined : { variable, value: variables.text(variable) ?? '' };
}

export function listed(setting: Setting | undefined): Setting[] {
  if (!setting) return [];
  const values = setting.value.split(/[,;]/).map((value) => value.trim());
  return values.filter(isSet).map((value) => ({ ...setting, value }));
}

export function distinct(settings: Setting[]): Setting[] {
  return settings.filter(({ value }, index) => settings.findIndex((other) => other.value === value) === index);
}

/** From `X_API_KEY`, `X_API_KEYS`, then `X_API_KEY_1`, `X_API_KEY_2` and so on. */
function keysOf(settings: Settings, provider: Provider): Setting[] {
  const names = keyVariablesOf(provider).flatMap((name) => {
    const numbered = Object.keys(settings.env).filter((other) => other.replace(/_\d+$/, '_') === `${name}_`);
    return [name, `${name}S`, ...numbered.sort((a, b) => a.length - b.length || (a < b ? -1 : 1))];
  });
  return distinct(names.flatMap((name) => listed(firstSet(settings, [name]))));
}

function addressOf(provider: Provider, { value, variable }: Setting): string {
  const bare = !value.includes('://');
  const text = bare ? `http://${value.replace(/^:/, '127.0.0.1:')}` : value;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    const hint = 'Write it like http://127.0.0.1:8000/v1, with no user name or password.';
    throw new Refusal('invalid', `${variable} is not an http or https address`, hint);
  }
  const usual = new URL(provider.base || 'http://localhost/v1');
  // Wildcard listen addresses cannot be connected to on every system.
  url.hostname = { '0.0.0.0': '127.0.0.1', '[::]': '[::1]' }[url.hostname] ?? url.hostname;
  const hasPort = /:\d+(\/|$)/.test(value);
  if (bare && !hasPort && provider.local) url.port = usual.port;
  // A key must not cross the network in the clear just because the scheme was left out.
  if (bare && !hasPort && !usual.port) url.protocol = 'https:';
  const path = url.pathname.replace(/\/+$/, '').replace(/\/chat\/completions$/, '');
  // Ollama's, Anthropic's and Google's own clients take an address without the version; OpenAI's takes it whole.
  const versioned = provider.slug === 'ollama' || provider.protocol === 'anthropic' || provider.protocol === 'gemini';
  const addVersion = versioned ? !/\/v\d\w*$/.test(path) : provider.local && path === '';
  return url.origin + path + (addVersion ? usual.pathname : '');
}

/** Cached, since the webhook would otherwise read every provider's variables for each message. */
const accounts = new WeakMap<Settings, Map<Provider, Account>>();

export function accountOf(settings: Settings, provider: Provider): Account {
  const known = accounts.get(settings) ?? new Map<Provider, Account>();
  const account = known.get(provider) ?? readAccount(settings, provider);
  accounts.set(settings, known.set(provider, account));
  return account;
}

function readAccount(settings: Settings, provider: Provider): Account {
  const baseVariables = [...(provider.baseVariables ?? []), variableOf(provider, 'API_BASE')];
  const base = firstSet(settings, baseVariables);
  const modelVariables = [provider.modelVariable ?? [], variableOf(provider, 'MODELS')].flat();
  return {
    provider,
    base: base
      ? { ...base, value: addressOf(provider, base) }
      : { value: provider.base, variable: baseVariables[0] ?? '' },
    ownBase: base !== undefined,
    keys: keysOf(settings, provider),
    models: modelVariables.flatMap((name) => listed(firstSet(settings, [name]))),
  };
}

export function hostOf({ base }: Account): string {
  return new URL(base.value).host;
}

const LOOPBACK = /^(localhost|.*\.localhost|127(\.\d+){3}|\[::1\])$/;

export function isLoopback(url: URL): boolean {
  return LOOPBACK.test(url.hostname);
}
