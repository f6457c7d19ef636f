import type { Settings } from '../../base/settings/settings.ts';
import type { EngineOf } from '../agent.ts';
import { EngineFailure } from './engine.ts';
import { type Account, accountOf } from './model/account.ts';
import type { ModelChoice } from './model/choose-model.ts';
import { providerNamed, variableOf } from './model/providers.ts';

function isUsable({ provider, base, keys, ownBase }: Account): boolean {
  return provider.local ? base.value !== '' : keys.length > 0 || ownBase;
}

function whyUnusable(slug: string): string {
  const provider = providerNamed(slug);
  return provider ? `needs ${variableOf(provider, provider.local ? 'API_BASE' : 'API_KEY')}` : 'is not supported';
}

/** Pairs an agent's stored models with the current keys and addresses. It never substitutes another model. */
export function restoreChoice(settings: Settings, engine: EngineOf<'model'>, reason: string): ModelChoice {
  const candidates = engine.models.flatMap(({ provider: slug, model, variable }) => {
    const provider = providerNamed(slug);
    const account = provider && accountOf(settings, provider);
    return account && isUsable(account) ? { account, model: { value: model, variable } } : [];
  });
  if (candidates.length === 0) {
    const { provider = '', model } = engine.models[0] ?? {};
    throw new EngineFailure(`${provider}/${model}, which this work was started with, ${whyUnusable(provider)}`);
  }
  return { candidates, fallsBack: engine.fallsBack, reason };
}
