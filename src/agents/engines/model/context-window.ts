import type { Settings } from '../../../base/settings/settings.ts';
import type { Candidate } from './choose-model.ts';
import { isLocal, speaksOllama } from './place.ts';
import { ollamaWindow, servedWindow } from './served-models.ts';

/** Assumed for an unknown model, until an overflow error shows otherwise. */
export const ASSUMED_WINDOW = 128_000;
/** Every model takes at least this many tokens, so a shorter prompt needs no lookup. */
export const SMALLEST_WINDOW = 2048;
/** Lookups expire, since a model server can be restarted with another window while the webhook keeps running. */
const KEPT_SECONDS = 300;
/** A window from an overflow error is kept longer, since learning it again costs a failed request. */
const STATED_KEPT_SECONDS = 3600;

const known = new Map<string, { window: Promise<number | undefined>; until: number }>();

async function lookUp(settings: Settings, candidate: Candidate): Promise<number | undefined> {
  const { account, model } = candidate;
  const { provider } = account;
  if (speaksOllama(account)) return ollamaWindow(settings, account, model.value, isLocal(candidate));
  if (provider.local) return servedWindow(settings, account, model.value);
  if (model.value === provider.model) return provider.window;
  const { calcPrice } = await import('@pydantic/genai-prices');
  const windowIn = (name: string, providerApiUrl?: string): number | undefined =>
    calcPrice({}, name, { providerApiUrl })?.model.context_window;
  // A reseller's model is often listed only under its maker.
  return windowIn(model.value, provider.base) ?? windowIn(model.value.replace(/^.*\//, ''));
}

function keyOf({ account, model }: Candidate): string {
  return `${account.base.value} ${model.value}`;
}

/** Keeps a window that the model's server has stated, for this process's later requests. */
export function rememberWindow(candidate: Candidate, window: number): void {
  known.set(keyOf(candidate), { window: Promise.resolve(window), until: process.uptime() + STATED_KEPT_SECONDS });
}

export function windowSetting({ variables }: Settings): number | undefined {
  return variables.whole('MODEL_CONTEXT_TOKENS', 0, 1000) || undefined;
}

/** How many tokens a model takes, if that is known. The first call may ask its server, or load the catalogue. */
export async function contextWindow(settings: Settings, candidate: Candidate): Promise<number | undefined> {
  const set = windowSetting(settings);
  if (set) return set;
  const isFresh = (known.get(keyOf(candidate))?.until ?? 0) > process.uptime();
  if (!isFresh)
    known.set(keyOf(candidate), { window: lookUp(settings, candidate), until: process.uptime() + KEPT_SECONDS });
  return known.get(keyOf(candidate))?.window;
}
