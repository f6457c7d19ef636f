import { allowRunner } from '../agents/engines/runner/runner.ts';
import { type Context, reloadContext } from '../base/context.ts';
import { claimService, releaseService } from '../base/processes/service-file.ts';
import { gatherActivity } from '../heartbeat/record-activity.ts';
import { sweepReceipts } from './inbox/receipts.ts';
import { webhookSettings } from './webhook-settings.ts';

const RELOAD_MS = 1000;
const SWEEP_MS = 3_600_000;

/** Rereads the settings at most once a second, so that a new token or engine needs no restart. */
export function liveContext(first: Context): () => Context {
  let context = first;
  let loadedAt = Date.now();
  return () => {
    if (Math.abs(Date.now() - loadedAt) < RELOAD_MS) return context;
    loadedAt = Date.now();
    try {
      const next = reloadContext(first);
      webhookSettings(next.settings); // Throws on a bad value.
      context = next;
    } catch {
      // Keep the last good settings. `arka doctor` reports the error.
    }
    return context;
  };
}

/** Registers this process as the webhook and starts its housekeeping. Returns a function that undoes both. */
export async function registerWebhook(context: Context, url: string): Promise<() => Promise<void>> {
  const { cache } = context.settings.paths;
  await claimService(cache, 'webhook', context.now(), url);
  const flushActivity = gatherActivity();
  const dismissRunner = allowRunner(context.program);
  const sweep = (): void => void sweepReceipts(cache).catch(() => {});
  const sweeps = setInterval(sweep, SWEEP_MS);
  sweep();
  return async () => {
    clearInterval(sweeps);
    dismissRunner();
    await flushActivity();
    await releaseService(cache, 'webhook');
  };
}
