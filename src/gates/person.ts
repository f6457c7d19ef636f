import { Refusal } from '../base/refusal.ts';
import type { Env } from '../base/settings/paths.ts';

// Approving one command of an agent's must not hand it the person's say over all that follows. So an `arka` that an agent
// runs decides nothing for them: it cannot approve, grant, steer, apply or send.

/** How the job of a routine's command is named. That is the person's own script, and any other job is an agent's. */
export const ROUTINE_JOB = 'routine-';

export function isRunByAgent({ ARKA_JOB }: Env): boolean {
  return !!ARKA_JOB && !ARKA_JOB.startsWith(ROUTINE_JOB);
}

export function requirePerson(env: Env, what: string): void {
  if (!isRunByAgent(env)) return;
  const hint = 'The person can run it in their own terminal, or use the dashboard.';
  throw new Refusal('blocked', `only a person can use ${what}, and an agent started this command`, hint);
}
