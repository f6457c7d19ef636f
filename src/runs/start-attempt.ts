import { chooseEngine } from '../agents/engines/choose-engine.ts';
import type { Context } from '../base/context.ts';
import { launchDetached } from '../base/processes/launch.ts';
import { identify } from '../base/processes/process-identity.ts';
import { Refusal } from '../base/refusal.ts';
import { masked } from '../base/secrets.ts';
import { longerThan, plural } from '../base/text.ts';
import { screenText } from '../gates/screen-text.ts';
import { mendRuns } from './mend-runs.ts';
import { attemptOf, type Run } from './run.ts';
import { readRunRecord } from './run-store.ts';
import { claimSlot, dropClaims, handOverSlot } from './slots.ts';

/** What a task, a follow-up or a message to a live run must pass, in Python Arka's order. Gives the text to store. */
export function admitTask(context: Context, task: string): string {
  const { enabled, maxChars, security } = context.settings.subagents;
  if (!enabled) throw new Refusal('disabled', 'subagent disabled', 'Set SUBAGENT_ENABLED=1 to allow sub-agents.');
  if (task.trim() === '') throw new Refusal('invalid', 'empty task');
  if (longerThan(task, maxChars)) {
    throw new Refusal('too_large', 'task too long', `SUBAGENT_MAX_CHARS allows ${plural(maxChars, 'character')}.`);
  }
  if (security) screenText(context, task);
  return masked(task, context.settings.secrets);
}

type AttemptFields = Pick<
  Run,
  'status' | 'attempt' | 'pid' | 'pid_start' | 'engine' | 'takes_messages' | 'sessions_dir'
>;

/**
 * Takes a slot, starts a worker, and has `record` store the run with that worker's identity. The worker begins when
 * its stdin closes, and only if the record names it, so a starter that dies at any point leaves nothing false behind.
 */
export async function startAttempt(
  context: Context,
  id: string,
  attempt: number,
  record: (fields: AttemptFields) => Promise<Run>,
): Promise<Run> {
  const { paths, sessions, processEnv } = context.settings;
  const engine = await chooseEngine(context.settings, 'subagent');
  await mendRuns(context);
  await claimSlot(context, id, attempt);
  try {
    const worker = await launchDetached(context.program, ['worker', id], processEnv);
    const { pid = 0 } = worker;
    const start = identify(pid)?.start ?? '';
    const run = await record({
      status: 'pending',
      attempt,
      pid,
      pid_start: start,
      engine: engine.label,
      takes_messages: engine.takesMessages,
      sessions_dir: sessions.enabled ? paths.sessions : undefined,
    }).finally(() => worker.stdin?.destroy());
    // The run has begun, and must be reported so whatever becomes of this.
    await handOverSlot(context, id, attempt, { pid, start }).catch(() => {});
    return run;
  } catch (error) {
    // An attempt that is on record needs its claim, or nothing would mend it.
    const stored = readRunRecord(paths.subagents, id).value;
    if (!stored || attemptOf(stored) < attempt) {
      await dropClaims(context, (claim) => claim.id === id && claim.attempt === attempt).catch(() => {});
    }
    throw error;
  }
}
