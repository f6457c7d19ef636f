import type { Settings } from '../../base/settings/settings.ts';
import { providerNamed } from '../engines/model/providers.ts';
import type { UsageEvent } from '../events.ts';
import { readDollars } from './money.ts';

/** The model that is called. A program, or a coding agent that names no model, has only `provider`. */
export type Callee = { provider: string } & Pick<UsageEvent, 'model' | 'local'>;
export type Tokens = Pick<UsageEvent, 'input' | 'output' | 'cached' | 'cacheWritten' | 'requests'>;
/** Tokens, and the model that took them where that is known. */
export type Counted = Tokens & Pick<UsageEvent, 'model'>;

/** Dollars for a million tokens. */
type Rates = [input: number, output: number, cached?: number, cacheWritten?: number];

export const calleeLabel = ({ provider, model }: Callee): string => (model ? `${provider}/${model}` : provider);

/** MODEL_PRICES, by name in lower case. */
export function ownPrices({ variables }: Settings): Map<string, Rates> {
  const entries = (variables.text('MODEL_PRICES') ?? '').split(/[,;\n]/).filter((entry) => entry.trim() !== '');
  return new Map(
    entries.flatMap((entry): [string, Rates][] => {
      const [name = '', figures = '', ...more] = entry.split('=');
      const rates = figures.split('/').map(readDollars);
      if (name.trim() && more.length === 0 && rates.length >= 2 && rates.length <= 4 && !rates.includes(undefined)) {
        return [[name.trim().toLowerCase(), rates as Rates]];
      }
      const expected = 'a list of MODEL=IN/OUT, in dollars for a million tokens, like my-model=0.5/2';
      return variables.bad('MODEL_PRICES', expected, [], entry.trim());
    }),
  );
}

function ownRates(settings: Settings, callee: Callee): Rates | undefined {
  const { provider, model } = callee;
  const prices = ownPrices(settings);
  const names = [calleeLabel(callee), `${provider}:${model}`, model ?? provider, provider];
  return names.map((name) => prices.get(name.toLowerCase())).find(Boolean);
}

async function listedCost({ provider: slug, model }: Callee, tokens: Tokens): Promise<number | undefined> {
  if (!model) return undefined;
  const { calcPrice } = await import('@pydantic/genai-prices');
  // Priced per average request: long prompts have a higher rate, which the sum of a turn's requests would trigger.
  const requests = tokens.requests || 1;
  const usage = {
    input_tokens: tokens.input / requests,
    output_tokens: tokens.output / requests,
    cache_read_tokens: (tokens.cached ?? 0) / requests,
    cache_write_tokens: (tokens.cacheWritten ?? 0) / requests,
  };
  const provider = providerNamed(slug);
  try {
    const listed = provider?.base
      ? (calcPrice(usage, model, { providerApiUrl: provider.base }) ?? calcPrice(usage, model, { providerId: slug }))
      : null;
    // A gateway or a coding agent charges the model maker's price. A reseller sets its own.
    const passesOn = !provider || provider.local || slug === 'openai';
    const price = listed ?? (passesOn ? calcPrice(usage, model.replace(/^.*\//, '')) : null);
    return price ? price.total_price * requests : undefined;
  } catch {
    // The provider's counts contradict each other.
    return undefined;
  }
}

/** In US dollars, and undefined when no price is known. `names` are the model's, the most exact first. */
export async function costOf(settings: Settings, names: Callee[], tokens: Tokens): Promise<number | undefined> {
  const own = names.map((callee) => ownRates(settings, callee)).find(Boolean);
  if (own) {
    const [inRate, outRate, cachedRate = inRate, writtenRate = inRate] = own;
    const { input, output, cached = 0, cacheWritten = 0 } = tokens;
    const fresh = Math.max(0, input - cached - cacheWritten);
    return (fresh * inRate + output * outRate + cached * cachedRate + cacheWritten * writtenRate) / 1e6;
  }
  for (const callee of names) {
    const cost = callee.local ? 0 : await listedCost(callee, tokens);
    if (cost !== undefined) return cost;
  }
  return undefined;
}

/** Whether it costs nothing, whatever its tokens. */
export function isFree(settings: Settings, callee: Callee): boolean {
  return ownRates(settings, callee)?.every((rate) => rate === 0) ?? callee.local === true;
}
