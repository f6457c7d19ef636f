import { plural } from '../../../base/text.ts';
import { localStamp, roughSpan } from '../../../base/time.ts';
import type { RoutineView } from '../../../routines/routine.ts';
import type { RoutineResult } from '../../../routines/state/past-runs.ts';
import type { Call } from '../../call.ts';
import { warn } from '../../output.ts';
import { START_HINT } from './running.ts';

const minuteOf = (ts: number): string => localStamp(ts, ' ').slice(0, -':00'.length);

export function whenLine(call: Call, nextRun: number): string {
  const wait = nextRun - call.context.now();
  // To the nearest minute, so that "every 15m" does not begin with "in 14m".
  return `${minuteOf(nextRun)} (in ${roughSpan(wait < 60 ? wait : wait + 30)})`;
}

export function routineRow({ routine, nextRun, runner, problem, last, missed }: RoutineView): Record<string, unknown> {
  const lastRun = last && { ts: last.ts, outcome: last.outcome, detail: last.detail, run_id: last.runId };
  return { ...routine, next_run: nextRun ?? null, runner, problem, last: lastRun, missed };
}

export function warnIfIdle({ routine, problem, runner }: RoutineView): void {
  if (!routine.enabled || runner !== 'nobody') return;
  warn(problem ? `It cannot run yet: ${problem}.` : `Nothing would run it: the scheduler is off. ${START_HINT}`);
}

export function detailLine(call: Call, { routine, nextRun, runner, last, missed }: RoutineView): string | undefined {
  const facts = [
    nextRun !== undefined && `next ${whenLine(call, nextRun)}`,
    runner === 'python-timer' && `run by Python Arka's own timer${routine.enabled ? '' : ', although it is off here'}`,
    last && `last ${minuteOf(last.ts)} ${last.outcome}${last.detail ? ` (${last.detail})` : ''}`,
    missed && `missed ${plural(missed.count, 'slot')} up to ${minuteOf(missed.ts)}`,
  ].filter(Boolean);
  return facts.length > 0 ? `     ${facts.join('; ')}` : undefined;
}

export function resultLines({ ts, outcome, detail, runId, text }: RoutineResult): string[] {
  const heading = [minuteOf(ts), outcome, runId && `sub-agent ${runId}`, detail].filter(Boolean).join('  ');
  return [heading, ...(text?.split('\n') ?? []).map((line) => `  ${line}`)];
}
