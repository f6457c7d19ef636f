import { orUndefined } from '../../base/refusal.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { Agent } from '../agent.ts';
import { accountOf } from './model/account.ts';
import { PROVIDERS, type Provider } from './model/providers.ts';

/** Provider keys that only third-party coding agents read. */
export const AGENT_KEYS: readonly string[] = ['ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN', 'CODEX_API_KEY'];

/** The names of the variables that an agent's engine is known to read. */
export interface EngineVariables {
  addresses: string[];
  keys: string[];
  /** The variables that its command line refers to, or the one that holds a command which could not be stored. */
  named: string[];
}

export function engineVariables(settings: Settings, { engine }: Agent): EngineVariables {
  const mayCall = ({ slug }: Provider): boolean =>
    engine.kind !== 'model' || engine.models.some(({ provider }) => provider === slug);
  // A bad address throws. That is reported when the provider is called.
  const accounts = PROVIDERS.filter(mayCall).flatMap(
    (provider) => orUndefined(() => accountOf(settings, provider)) ?? [],
  );
  const keys = accounts.flatMap((account) => account.keys.map(({ variable }) => variable));
  const line = 'source' in engine ? (engine.command ?? `$${engine.source}`) : '';
  return {
    addresses: accounts.filter(({ ownBase }) => ownBase).map(({ base }) => base.variable),
    keys: engine.kind === 'model' ? keys : [...keys, ...AGENT_KEYS],
    named: [...line.matchAll(/\$\{?(?!ARKA_)(\w+)/g)].map(([, name = '']) => name),
  };
}
