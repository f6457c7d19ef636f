import * as v from 'valibot';
import { pythonBoolean } from '../base/text.ts';

const beatSchema = v.looseObject({
  ts: v.nullish(v.number(), 0),
  when: v.nullish(v.string(), ''),
  activity: v.nullish(v.string(), ''),
  source: v.nullish(v.string(), ''),
  /** Set for a silent reply, as Python Arka's `activity` label is the same for every reply. */
  silent: v.optional(v.boolean()),
});

const count = v.nullish(v.number(), 0);

export const heartbeatSchema = v.looseObject({
  ts: count,
  when: v.nullish(v.string(), ''),
  /** A label such as `session.user`, not a time. */
  last_activity: v.nullish(v.string(), ''),
  source: v.nullish(v.string(), ''),
  agent: v.nullish(v.string(), 'arka'),
  security: v.nullish(
    v.looseObject({
      enabled: v.nullish(v.boolean(), true),
      llm: v.nullish(v.boolean(), true),
      actions: v.nullish(v.boolean(), true),
    }),
    {},
  ),
  routines_enabled: count,
  memory: v.nullish(v.looseObject({ json_entries: count, session_daily: count, longterm_lines: count }), {}),
  channels: v.nullish(v.looseObject({ message_sessions: count, subagents_running: count, subagents_total: count }), {}),
  history: v.nullish(v.array(beatSchema), () => []),
});

export type Heartbeat = v.InferOutput<typeof heartbeatSchema>;
export type Beat = v.InferOutput<typeof beatSchema>;
export type HeartbeatCounts = Pick<Heartbeat, 'routines_enabled' | 'memory' | 'channels'>;

export function emptyHeartbeat(): Heartbeat {
  return v.parse(heartbeatSchema, {});
}

export function beatLine({ when, activity, source }: Beat): string {
  return `${when}  ${activity}  (${source})`;
}

/** The status report, which the command line and MCP share. */
export function heartbeatLines(heartbeat: Heartbeat): string[] {
  const { security, memory, channels } = heartbeat;
  const recent = heartbeat.history.slice(-5);
  const [master, llm, actions] = [security.enabled, security.llm, security.actions].map(pythonBoolean);
  return [
    `Agent: ${heartbeat.agent}`,
    `Last activity: ${heartbeat.last_activity} (${heartbeat.when})`,
    `Source: ${heartbeat.source}`,
    `Security: master=${master} llm=${llm} actions=${actions}`,
    `Routines enabled: ${heartbeat.routines_enabled}`,
    `Memory: json=${memory.json_entries} session_daily=${memory.session_daily} longterm_lines=${memory.longterm_lines}`,
    `Channels: sessions=${channels.message_sessions} subagents_running=${channels.subagents_running} subagents_total=${channels.subagents_total}`,
    `Recent activity (${recent.length}):`,
    ...recent.map((beat) => `  ${beatLine(beat)}`),
  ];
}
