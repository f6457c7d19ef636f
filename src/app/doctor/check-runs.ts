import type { Context } from '../../base/context.ts';
import { namesIn } from '../../base/files/files.ts';
import { explainInFull } from '../../base/refusal.ts';
import { masked } from '../../base/secrets.ts';
import { firstChars, oneLine, shellWord } from '../../base/text.ts';
import { settleRun } from '../../runs/ending/settle-run.ts';
import { isAbandoned, readRunRecord, runIdOf, updateRun } from '../../runs/record/run-store.ts';
import { ended, isActive, LOST, type Run } from '../../runs/run.ts';
import { damageFinding } from './check-stores.ts';
import { advice, FIX_COMMAND, type Finding, problem } from './finding.ts';

/** For this long, a run that is recorded as lost is still worth a reminder. */
const RECENT_SECONDS = 86_400;

/** Masked first, as the cut could fall inside a key. */
function runLabel({ settings }: Context, { id, task }: Run): string {
  return `Sub-agent ${id} ("${firstChars(oneLine(masked(task, settings.secrets)), 60)}")`;
}

const resumeCommand = (run: Run): string => `arka subagent resume ${shellWord(run.id)} --continue`;

async function recordLost(context: Context, run: Run): Promise<string> {
  const { subagents } = context.settings;
  const now = context.now();
  if (run.phase !== 'python') await settleRun(context, run.id);
  else {
    // A run of Python Arka's may be months old, so nothing is posted to its chat.
    await updateRun(context, run.id, (stored) =>
      stored.phase === 'python' && isAbandoned(stored, subagents.timeout, now) ? ended(stored, LOST) : undefined,
    );
  }
  return `Recorded the end of sub-agent ${run.id}`;
}

/** Tries to post the result, as any command would, since only the failure says why it is still unposted. */
async function unposted(context: Context, run: Run): Promise<Finding[]> {
  const text = `${runLabel(context, run)} has a result that ${run.session_channel}:${run.session_chat_id} has not been given`;
  const read = `arka subagent resume ${shellWord(run.id)}`;
  try {
    await settleRun(context, run.id);
  } catch (error) {
    return [problem('undelivered', `${text}: ${explainInFull(error)}`, FIX_COMMAND, read)];
  }
  if (readRunRecord(context.settings.paths.subagents, run.id).value?.posted !== false) return [];
  return [problem('undelivered', `${text}: sessions are off.`, `env MESSAGE_SESSIONS=1 ${FIX_COMMAND}`, read)];
}

async function checkRun(context: Context, id: string): Promise<Finding[]> {
  const { paths, subagents } = context.settings;
  const { value: run, damage } = readRunRecord(paths.subagents, id);
  if (!run) return damage ? [damageFinding(context, damage)] : [];
  if (isAbandoned(run, subagents.timeout, context.now())) {
    // The worker may have finished normally between our read of the record and the check of its PID.
    const again = readRunRecord(paths.subagents, id).value;
    if (!again || !isActive(again)) return [];
    const text = `${runLabel(context, run)} is lost: its record says ${run.status}, and its worker is gone.`;
    return [{ ...problem('lost', text, FIX_COMMAND, resumeCommand(run)), repair: () => recordLost(context, run) }];
  }
  if (run.posted === false) return unposted(context, run);
  const isRecentLoss = run.outcome === 'lost' && context.now() - (run.finished ?? 0) < RECENT_SECONDS;
  return isRecentLoss
    ? [advice('lost', `${runLabel(context, run)} was lost, and can be picked up.`, resumeCommand(run))]
    : [];
}

async function checkReview(context: Context): Promise<Finding[]> {
  const { isCutShort, mendReview } = await import('../../runs/isolation/review-lock.ts');
  if (!isCutShort(context)) return [];
  const repair = async (): Promise<string> => {
    await mendReview(context);
    return 'Took back what it had written';
  };
  return [
    { ...problem('lost', 'An apply or a discard was cut short, with only some files written.', FIX_COMMAND), repair },
  ];
}

export async function checkRuns(context: Context): Promise<Finding[]> {
  const findings = await checkReview(context);
  for (const file of namesIn(context.settings.paths.subagents, '.json').sort()) {
    findings.push(...(await checkRun(context, runIdOf(file))));
  }
  return findings;
}
