import { masked, WEBHOOK_TOKENS } from '../../base/secrets.ts';
import type { Env } from '../../base/settings/paths.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { Agent } from '../agent.ts';
import { requireFolder } from './engine.ts';
import { AGENT_KEYS } from './engine-variables.ts';
import { accountOf } from './model/account.ts';
import { PROVIDERS } from './model/providers.ts';
import type { ProgramSetup } from './program-engine.ts';

/** What any program needs to run and reach its provider. An allow-list, since no list of secrets is complete. */
const BASICS =
  /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|TMPDIR|LANG|LC_\w+|XDG_\w+_HOME|(HTTPS?|NO)_PROXY|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS)$/i;

const guestEnvs = new WeakMap<Settings, Env>();

function guestEnv(settings: Settings): Env {
  const accounts = PROVIDERS.map((provider) => accountOf(settings, provider));
  // Without its address, a key for the person's own gateway would be sent to the provider's usual one.
  const ofProviders = accounts.flatMap(({ keys, base }) => [base, ...keys].map(({ variable }) => variable));
  const keys = Object.entries(settings.env).filter(([name]) => [...ofProviders, ...AGENT_KEYS].includes(name));
  const basics = Object.entries(settings.processEnv).filter(
    ([name, value]) => BASICS.test(name) && masked(value, settings.secrets) === value && !/\/\/[^/]*@/.test(value),
  );
  return Object.fromEntries([...basics, ...keys]);
}

/** The person's program gets their folder and environment. A guest's gets a minimal environment, and no folder yet. */
export function programSetup(settings: Settings, { guest }: Agent, cwd: string): ProgramSetup {
  if (!guest) {
    requireFolder(cwd);
    // With the webhook's token, a program could post messages as a bridge.
    const env = Object.fromEntries(Object.entries(settings.env).filter(([name]) => !WEBHOOK_TOKENS.includes(name)));
    return { cwd, env };
  }
  const env = guestEnvs.get(settings) ?? guestEnv(settings);
  guestEnvs.set(settings, env);
  return { env };
}
