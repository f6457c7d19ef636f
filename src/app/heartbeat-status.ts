import { join } from 'node:path';
import * as v from 'valibot';
import type { Context } from '../base/context.ts';
import type { Damage } from '../base/files/damage.ts';
import { namesIn, readText } from '../base/files/files.ts';
import { readJson } from '../base/files/json-file.ts';
import { LIMITS } from '../base/limits.ts';
import { masked } from '../base/secrets.ts';
import { firstChars, oneLine } from '../base/text.ts';
import { emptyHeartbeat, type Heartbeat, type HeartbeatCounts, heartbeatSchema } from '../heartbeat/heartbeat.ts';
import { withCurrentState, writeBeat } from '../heartbeat/record-activity.ts';
import { readRoutines } from '../routines/routine-store.ts';
import { countSubagents } from '../runs/list-subagents.ts';

const LABEL_CHARS = 200;

export interface HeartbeatReport {
  heartbeat: Heartbeat;
  damage?: Damage;
}

/** Python Arka's memory stores, which we count and never write. */
export function countMemory(context: Context): HeartbeatCounts['memory'] {
  const { cache, config } = context.settings.paths;
  const notes = join(config, 'agent-memory');
  return {
    json_entries: readJson(join(cache, 'memory.json'), v.array(v.unknown())).value?.length ?? 0,
    session_daily: namesIn(join(notes, 'daily'), '.md').length,
    longterm_lines: countLines(join(notes, 'MEMORY.md')),
  };
}

function countLines(path: string): number {
  try {
    const text = readText(path, LIMITS.fileBytes);
    return text ? text.replace(/\n$/, '').split('\n').length : 0;
  } catch {
    return 0; // Another program's notes must not stop a status report.
  }
}

function currentCounts(context: Context): HeartbeatCounts {
  const { paths } = context.settings;
  const { running, total } = countSubagents(context);
  return {
    routines_enabled: readRoutines(paths).value?.filter((routine) => routine.enabled).length ?? 0,
    memory: countMemory(context),
    channels: {
      message_sessions: namesIn(paths.sessions, '.json').length,
      subagents_running: running,
      subagents_total: total,
    },
  };
}

/** The file as it is, with the counts of its last full ping. */
export function readHeartbeat(context: Context): HeartbeatReport {
  const { value, damage } = readJson(context.settings.paths.heartbeat, heartbeatSchema);
  return { heartbeat: value ?? emptyHeartbeat(), damage };
}

/** Returns the label as it was recorded. */
export async function pingHeartbeat(context: Context, activity: string, source: string): Promise<string> {
  const label = firstChars(oneLine(masked(activity, context.settings.secrets)), LABEL_CHARS);
  await writeBeat(context, label, source, currentCounts(context));
  return label;
}

/** The last activity, with the counts worked out afresh. */
export async function heartbeatStatus(context: Context): Promise<HeartbeatReport> {
  let report = readHeartbeat(context);
  if (!report.damage && report.heartbeat.ts === 0) {
    // The counts are worth having even where nothing can be written.
    await pingHeartbeat(context, 'status.check', 'heartbeat').catch(() => {});
    report = readHeartbeat(context);
  }
  return { ...report, heartbeat: withCurrentState(context, report.heartbeat, currentCounts(context)) };
}
