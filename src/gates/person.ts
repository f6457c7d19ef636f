import { Refusal } from '../base/refusal.ts';
import type { Env } from '../base/settings/paths.ts';

// An agent that may run one command must not be able to approve its own later ones. So an `arka` that an agent started
// cannot approve, grant, steer, apply, send or erase.

/** The prefix of the job name of a routine's command, which is the person's own script. Any other job is an agent's. */
export const ROUTINE_JOB = 'routine-';

export function isRunByAgent({ ARKA_JOB }: Env): boolean {
  return !!ARKA_JOB && !ARKA_JOB.startsWith(ROUTINE_JOB);
}

export function requirePerson(env: Env, what: string): void {
  if (!isRunByAgent(env)) return;
  const hint = 'The person can run it in their own terminal, or use the dashboard.';
  throw new Refusal('blocked', `only a person can use ${what}, and an agent started this command`, hint);
}
