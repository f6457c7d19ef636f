import type { Beat } from '../../heartbeat/heartbeat.ts';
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
export function activityWords({ activity, source }: Pick<Beat, 'activity' | 'source'>): string {
  if (source === 'webhook') return `got a request from ${safeLine(activity.replace(/^webhook\./, ''))}`;
  const [, channel] = /^channel:(.+)/.exec(source) ?? [];
  const words = WORDS.get(activity) ?? (channel ? 'stored a turn' : `pinged "${safeLine(activity)}"`);
  return channel ? `${words} in ${safeLine(channel)}` : words;
}

export const lastActivityWords = ({ last_activity, source }: { last_activity: string; source: string }): string =>
  activityWords({ activity: last_activity, source });
