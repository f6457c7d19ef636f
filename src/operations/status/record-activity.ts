import { emptyHeartbeat, type Heartbeat, type HeartbeatCounts, heartbeatSchema } from '../../domain/heartbeat.ts';
import { localStamp } from '../../domain/time.ts';
import { updateJson } from '../../system/json-file.ts';
import type { Context } from '../context.ts';

/** A heartbeat with the settings and counts of this moment. */
export function withCurrentState(context: Context, heartbeat: Heartbeat, counts?: HeartbeatCounts): Heartbeat {
  const { agentName, security } = context.settings;
  return {
    ...heartbeat,
    ...counts,
    agent: agentName,
    security: { ...heartbeat.security, enabled: security.enabled, llm: security.llm, actions: security.actions },
    hermes: (counts ?? heartbeat).channels,
  };
}

/** Without `counts`, the file keeps those that it has: counting would mean scanning the stores. */
export async function writeBeat(
  context: Context,
  activity: string,
  source: string,
  counts?: HeartbeatCounts,
): Promise<void> {
  const { paths, heartbeatHistory } = context.settings;
  await updateJson(paths.heartbeat, heartbeatSchema, (stored = emptyHeartbeat()) => {
    const ts = context.now();
    const when = localStamp(ts, ' ');
    const history = [...stored.history, { ts, when, activity, source }].slice(-heartbeatHistory);
    return { ...withCurrentState(context, stored, counts), ts, when, last_activity: activity, source, history };
  });
}

/** Notes work that is already done, and so never fails: the caller must not report a stored turn as refused. */
export async function recordActivity(context: Context, activity: string, source: string): Promise<void> {
  await writeBeat(context, activity, source).catch(() => {});
}
