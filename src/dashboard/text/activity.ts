import type { Beat, Heartbeat } from '../../heartbeat/heartbeat.ts';
import { safeLine } from './format.ts';

const WORDS = new Map([
  ['session.user', 'got a message'],
  ['session.assistant', 'replied'],
  ['session.system', 'noted something'],
  ['subagent.done', 'a sub-agent finished'],
  // The label is the same for one that was stopped or ran out of time.
  ['subagent.failed', 'a sub-agent ended early'],
  ['routine.run', 'ran a routine'],
  ['manual.ping', 'pinged by hand'],
  ['mcp.ping', 'pinged over MCP'],
  ['status.check', 'status checked'],
]);

/** What a heartbeat's label says has happened. A label of the person's own, from `heartbeat ping`, is quoted. */
export function activityWords({ activity, source, silent }: Pick<Beat, 'activity' | 'source' | 'silent'>): string {
  if (source === 'webhook') return `got a request from ${safeLine(activity.replace(/^webhook\./, ''))}`;
  const [, channel] = /^channel:(.+)/.exec(source) ?? [];
  const known = silent ? 'stayed silent' : WORDS.get(activity);
  const words = known ?? (channel ? 'stored a turn' : `pinged "${safeLine(activity)}"`);
  return channel ? `${words} in ${safeLine(channel)}` : words;
}

export const lastActivityWords = ({ last_activity, source, history }: Heartbeat): string =>
  activityWords({ activity: last_activity, source, silent: history.at(-1)?.silent });
