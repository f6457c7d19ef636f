import type { Agent } from '../../agents/agent.ts';
import type { EngineVariables } from '../../agents/engines/engine-variables.ts';
import { masked } from '../../base/secrets.ts';
import type { Env } from '../../base/settings/paths.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { Attempt, Run } from '../run.ts';

// Any process may start a queued run, and its environment may differ from that of the shell that queued it. Provider
// URLs are stored with the run. Keys are never stored, so the run waits for a process that has them.

async function variablesOf(settings: Settings, agent: Agent): Promise<EngineVariables> {
  return (await import('../../agents/engines/engine-variables.ts')).engineVariables(settings, agent);
}

/** The variables that an agent's engine gets from this process's environment, and not from a settings file. */
export async function shellVariables(settings: Settings, agent: Agent): Promise<Attempt['shell']> {
  const { env, processEnv, secrets } = settings;
  const { addresses, keys, named } = await variablesOf(settings, agent);
  const exported = [...new Set([...addresses, ...keys, ...named])].flatMap((name) => {
    const value = processEnv[name];
    return value && value === env[name] ? [[name, value] as const] : [];
  });
  const values = Object.fromEntries(
    exported.filter(([name, value]) => addresses.includes(name) && masked(value, secrets) === value),
  );
  return { values, needs: exported.map(([name]) => name).filter((name) => !(name in values)) };
}

/** Why this process cannot start a run, if it lacks a variable that the run needs. */
export function reasonToPassOver({ env }: Settings, { attempt }: Run): string | undefined {
  const lacking = attempt.shell?.needs.filter((name) => env[name] === undefined) ?? [];
  if (lacking.length === 0) return undefined;
  return `it needs ${lacking.join(', ')} in .env, or any arka command from the shell that queued it`;
}

/** Overrides for a worker's environment, so that this process's own URLs and keys do not send the run elsewhere. */
export async function shellOverrides(settings: Settings, { attempt: { shell }, agent }: Run): Promise<Env> {
  if (!shell || !agent) return {};
  const { addresses, keys } = await variablesOf(settings, agent);
  const foreign = [...addresses, ...keys].filter((name) => name in settings.processEnv && !shell.needs.includes(name));
  return { ...Object.fromEntries(foreign.map((name) => [name, ''])), ...shell.values };
}
