import type { Context } from '../base/context.ts';
import { updateJson } from '../base/files/json-file.ts';
import { masked } from '../base/secrets.ts';
import { firstChars, harmless, oneLine } from '../base/text.ts';
import { localStamp } from '../base/time.ts';
import { type Beat, emptyHeartbeat, type Heartbeat, type HeartbeatCounts, heartbeatSchema } from './heartbeat.ts';

const LABEL_CHARS = 200;
const GATHER_MS = 250;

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

function beatOf(context: Context, activity: string, source: string): Beat {
  // A label may contain a channel's name, which is untrusted input.
  const label = (text: string): string =>
    firstChars(harmless(oneLine(masked(text, context.settings.secrets))), LABEL_CHARS);
  const ts = context.now();
  return { ts, when: localStamp(ts, ' '), activity: label(activity), source: label(source) };
}

async function writeBeats(context: Context, beats: Beat[], counts?: HeartbeatCounts): Promise<void> {
  const { paths, heartbeatHistory } = context.settings;
  const { ts, when, activity, source } = beats.at(-1) as Beat;
  await updateJson(paths.heartbeat, heartbeatSchema, (stored = emptyHeartbeat()) => {
    const history = [...stored.history, ...beats].slice(-heartbeatHistory);
    return { ...withCurrentState(context, stored, counts), ts, when, last_activity: activity, source, history };
  });
}

/** Without `counts`, the file keeps those that it has: counting would mean scanning the stores. */
export function writeBeat(context: Context, activity: string, source: string, counts?: HeartbeatCounts): Promise<void> {
  return writeBeats(context, [beatOf(context, activity, source)], counts);
}

let gathering: { beats: Beat[]; context?: Context; timer?: NodeJS.Timeout } | undefined;

async function writeGathered(): Promise<void> {
  if (!gathering?.context) return;
  const { beats, context, timer } = gathering;
  clearTimeout(timer);
  gathering = { beats: [] };
  await writeBeats(context, beats).catch(() => {});
}

/** For a server: batches activity from now on. Returns a function that writes what is left, to call before exiting. */
export function gatherActivity(): () => Promise<void> {
  gathering ??= { beats: [] };
  return writeGathered;
}

/** Never throws: the work is already done, and must not be reported as failed. */
export async function recordActivity(
  context: Context,
  activity: string,
  source: string,
  { silent = false } = {},
): Promise<void> {
  const beat = { ...beatOf(context, activity, source), ...(silent && { silent }) };
  if (!gathering) return writeBeats(context, [beat]).catch(() => {});
  gathering.beats.push(beat);
  gathering.context = context;
  gathering.timer ??= setTimeout(writeGathered, GATHER_MS);
}
