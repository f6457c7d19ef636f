import type { Context } from '../../base/context.ts';
import { withDeadline } from '../../base/deadline.ts';
import { EXIT_CODES } from '../../base/exit-codes.ts';
import { mebibytes } from '../../base/limits.ts';
import { endRecordedJob, withJobRecord } from '../../base/processes/job-record.ts';
import { runProgram } from '../../base/processes/run-program.ts';
import { explain } from '../../base/refusal.ts';
import { StreamMask } from '../../base/secrets.ts';
import { firstChars, lastChars, oneLine, trimOutput } from '../../base/text.ts';
import { mendReports } from '../reports/mend-reports.ts';
import { REPORT_CHARS } from '../state/routine-state.ts';
import { logRoutine, recordRun } from './record-run.ts';

const MOST_OUTPUT = 16 * 1024 * 1024;
const LOGGED_CHARS = 16_000;
const DETAIL_CHARS = 200;
const STOPPED = { exitCode: EXIT_CODES.cancelled, error: 'it was stopped' };

export interface Watcher {
  /** Stops the command and all that it started. */
  signal?: AbortSignal;
  onOutput?(text: string, stream: 'stdout' | 'stderr'): void;
}

export interface CommandEnd {
  exitCode: number;
  /** Why it failed. */
  error?: string;
}

export interface Command {
  /** The routine's. */
  id: string;
  job: string;
  fish: string;
  command: string;
  cwd?: string;
}

function runInFish(context: Context, { fish, command, job, cwd }: Command, watcher: Watcher): Promise<CommandEnd> {
  const { settings } = context;
  const { signal, onOutput } = watcher;
  const seconds = settings.variables.seconds('ROUTINES_TIMEOUT', 600);
  const late = { exitCode: EXIT_CODES.timed_out, error: `it ran longer than ROUTINES_TIMEOUT (${seconds} s)` };
  const tooMuchOutput = { exitCode: 1, error: `it printed more than ${mebibytes(MOST_OUTPUT)}` };
  const masks = { stdout: new StreamMask(settings.secrets), stderr: new StreamMask(settings.secrets) };
  let printed = 0;
  return withDeadline({ seconds, late, signal }, async (deadline) => {
    try {
      const exitCode = await runProgram({
        file: fish,
        // Interactive, as under Python Arka's timers: many people define their functions only for such shells.
        args: ['-ic', command],
        cwd: cwd ?? settings.paths.home,
        // Fish complains if TERM is unset, as it is under a service.
        env: { ...settings.env, TERM: 'dumb' },
        job,
        signal: deadline.signal,
        onOutput: (text, stream) => {
          printed += Buffer.byteLength(text);
          if (printed > MOST_OUTPUT) deadline.abort(tooMuchOutput);
          else onOutput?.(masks[stream].push(text), stream);
        },
      });
      return { exitCode, error: exitCode === 0 ? undefined : `exit ${exitCode}` };
    } catch (error) {
      if (!deadline.signal.aborted) throw error;
      await endRecordedJob(context, job);
      return [late, tooMuchOutput].find((end) => end === deadline.signal.reason) ?? STOPPED;
    } finally {
      for (const stream of ['stdout', 'stderr'] as const) onOutput?.(masks[stream].flush(), stream);
    }
  });
}

/** Runs a routine's command after `beginRun`, and records how it ended. */
export async function runCommand(context: Context, work: Command, watcher: Watcher): Promise<CommandEnd> {
  let tail = '';
  let result = '';
  const onOutput: Watcher['onOutput'] = (text, stream) => {
    tail = (tail + text).slice(-2 * LOGGED_CHARS);
    if (stream === 'stdout' && result.length <= 2 * REPORT_CHARS) result += text;
    watcher.onOutput?.(text, stream);
  };
  const end = await withJobRecord(context, work.job, () => runInFish(context, work, { ...watcher, onOutput })).catch(
    (error): CommandEnd => ({ exitCode: 1, error: explain(error).message }),
  );
  const output = trimOutput(lastChars(tail, LOGGED_CHARS));
  const lastLine = firstChars(oneLine(output.slice(output.lastIndexOf('\n') + 1)), DETAIL_CHARS);
  const detail = [end.error, lastLine].filter(Boolean).join(': ') || undefined;
  await logRoutine(context, work.id, end.error ? `failed: ${end.error}` : 'done', output);
  await recordRun(context, work.id, work.job, { outcome: end.error ? 'failed' : 'done', detail }, trimOutput(result));
  await mendReports(context);
  return end;
}
