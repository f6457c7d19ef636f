import { join } from 'node:path';
import * as v from 'valibot';
import type { Context } from '../../base/context.ts';
import { readJson, updateJson } from '../../base/files/json-file.ts';
import { masked } from '../../base/secrets.ts';
import { outboxFolder } from './outbox-store.ts';
import { OUTBOX_LIMITS } from './outgoing.ts';

const MOST_BRIDGES = 50;
/** A busy bridge fetches many times a second, so the time is rewritten at most this often. */
const PRECISION_SECONDS = 5;

const bridgesSchema = v.array(v.object({ channel: v.string(), fetched: v.number() }));

/** A channel, in lower case, and when its bridge last asked the outbox for messages. */
export type Bridge = v.InferOutput<typeof bridgesSchema>[number];

export function bridgesPath(context: Context): string {
  return join(outboxFolder(context), 'bridges.json');
}

/** The latest to fetch comes first. */
export function readBridges(context: Context): Bridge[] {
  return readJson(bridgesPath(context), bridgesSchema).value ?? [];
}

function lastFetch(context: Context, channel: string): number | undefined {
  return readBridges(context).find((bridge) => bridge.channel === channel.toLowerCase())?.fetched;
}

/** Whether a bridge has been silent for longer than a long poll could explain. */
export function isAway(fetched: number | undefined, now: number): boolean {
  return now - (fetched ?? 0) > 2 * OUTBOX_LIMITS.fetchSeconds;
}

export function isBridgeAway(context: Context, channel: string): boolean {
  return isAway(lastFetch(context, channel), context.now());
}

export async function noteFetch(context: Context, source: string): Promise<void> {
  const channel = masked(source, context.settings.secrets).toLowerCase();
  const fetched = context.now();
  if (Math.abs(fetched - (lastFetch(context, channel) ?? 0)) < PRECISION_SECONDS) return;
  await updateJson(bridgesPath(context), bridgesSchema, (bridges = []) =>
    [{ channel, fetched }, ...bridges.filter((bridge) => bridge.channel !== channel)].slice(0, MOST_BRIDGES),
  );
}
