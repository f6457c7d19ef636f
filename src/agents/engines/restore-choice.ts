import type { Settings } from '../../base/settings/settings.ts';
import type { EngineOf } from '../agent.ts';
import { EngineFailure } from './engine.ts';
import { accountOf } from './model/account.ts';
import type { ModelChoice } from './model/choose-model.ts';
import { providerNamed, variableOf } from './model/providers.ts';

/** Joins an agent's models with today's keys and addresses. No other model stands in for one whose key is gone. */
export function restoreChoice(settings: Settings, engine: EngineOf<'model'>, reason: string): ModelChoice {
  let lack = '';
  const candidates = engine.models.flatMap(({ provider: slug, model, variable }) => {
    const provider = providerNamed(slug);
    const account = provider && accountOf(settings, provider);
    if (account && (account.provider.local ? account.base.value : account.keys.length > 0 || account.ownBase))
      return [{ account, model: { value: model, variable } }];
    const missing = provider && variableOf(provider, provider.local ? 'API_BASE' : 'API_KEY');
    lack ||= `${slug}/${model}, which this work was started with, ${missing ? `needs ${missing}` : 'is not supported'}`;
    return [];
  });
  if (candidates.length === 0) throw new EngineFailure(lack);
  return { candidates, fallsBack: engine.fallsBack, reason };
}
