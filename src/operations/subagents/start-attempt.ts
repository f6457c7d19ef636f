import { Refusal } from '../../domain/refusal.ts';
import type { Run } from '../../domain/run.ts';
import { longerThan, plural } from '../../domain/text.ts';
import { chooseEngine } from '../../engine/choose-engine.ts';
import { launchDetached } from '../../system/launch.ts';
import { identify } from '../../system/process-identity.ts';
import type { Context } from '../context.ts';
import { screenText } from '../screen-text.ts';
import { mendRuns } from './mend-runs.ts';
import { claimSlot, dropClaims } from './slots.ts';

/** What a task, a follow-up or a message to a live run must pass, in Python Arka's order. */
export function admitTask(context: Context, task: string): void {
  const { enabled, maxChars, security } = context.settings.subagents;
  if (!enabled) throw new Refusal('disabled', 'subagent disabled', 'Set SUBAGENT_ENABLED=1 to allow sub-agents.');
  if (task.trim() === '') throw new Refusal('invalid', 'empty task');
  if (longerThan(task, maxChars)) {
    throw new Refusal('too_large', 'task too long', `SUBAGENT_MAX_CHARS allows ${plural(maxChars, 'character')}.`);
  }
  if (security) screenText(context, task);
}

type AttemptFields = Pick<Run, 'status' | 'attempt' | 'pid' | 'pid_start' | 'engine' | 'takes_messages'>;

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
  const engine = await chooseEngine(context.settings, 'subagent');
  await mendRuns(context);
  await claimSlot(context, id, attempt);
  try {
    const worker = await launchDetached(context.program, ['worker', id], context.settings.processEnv);
    try {
      const { pid, start = '' } = { pid: worker.pid, ...identify(worker.pid ?? 0) };
      const { label, takesMessages } = engine;
      return await record({
        status: 'pending',
        attempt,
        pid,
        pid_start: start,
        engine: label,
        takes_messages: takesMessages,
      });
    } finally {
      worker.stdin?.destroy();
    }
  } catch (error) {
    await dropClaims(context, (claim) => claim.id === id && claim.attempt === attempt).catch(() => {});
    throw error;
  }
}
