import { type Attempt, isPythons, type Phase, type Run, type Wait } from '../run.ts';
import { attemptFields, type RunRecord } from './run-record.ts';

const ATTEMPT_FIELDS = new Set(Object.keys(attemptFields.entries));

function waitOf({ approval, paused }: RunRecord): Wait | undefined {
  return approval ? { on: 'approval', since: approval.asked, approval } : paused;
}

function phaseOf(record: RunRecord, attempt: Attempt): Phase {
  const { status, cancel_requested } = record;
  const started = record.started ?? undefined;
  if (status === 'done' || status === 'failed') {
    const over = {
      phase: 'ended',
      started,
      finished: record.finished ?? undefined,
      exit_code: record.exit_code ?? undefined,
      result: record.result ?? undefined,
      result_cut: record.result_cut,
      posted: record.delivered,
    } as const;
    return status === 'done' ? { ...over, status } : { ...over, status, outcome: record.outcome, error: record.error };
  }
  if (isPythons({ attempt })) return { phase: 'python', status, started };
  if (!attempt.worker) return { phase: 'queued', status: 'pending', held: record.held };
  if (status === 'pending') return { phase: 'starting', status, cancel_requested };
  const since = started ?? record.created;
  const atWork = { status, started: since, deadline: record.deadline ?? since, cancel_requested };
  const wait = waitOf(record);
  return wait ? { phase: 'waiting', ...atWork, wait } : { phase: 'running', ...atWork };
}

export function runOf(record: RunRecord): Run {
  const { attempt: number = 1, pid, pid_start = '', ...stored } = record;
  // `phaseOf` reads these two groups from the record.
  const { status, held, started, deadline, cancel_requested, approval, paused, ...rest } = stored;
  const { finished, exit_code, outcome, error, result, result_cut, delivered, ...others } = rest;
  const attempt: Attempt = { number, worker: pid === undefined ? undefined : { pid, start: pid_start } };
  const run = { attempt };
  for (const field in others) Reflect.set(ATTEMPT_FIELDS.has(field) ? attempt : run, field, others[field]);
  return Object.assign(run, phaseOf(record, attempt)) as Run;
}

/** What is stored, and what commands print as JSON. */
export function recordOf(run: Run): RunRecord {
  const { id, task, status, attempt, phase, wait, posted, ...rest } = run;
  const { number, worker, ...ofAttempt } = attempt;
  return {
    id,
    task,
    status,
    ...rest,
    ...ofAttempt,
    attempt: isPythons(run) ? undefined : number,
    pid: worker?.pid,
    pid_start: worker?.start,
    approval: wait?.on === 'approval' ? wait.approval : undefined,
    paused: wait?.on === 'approval' ? undefined : wait,
    delivered: posted,
  };
}
