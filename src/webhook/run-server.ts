import { allowRunner } from '../agents/engines/runner/runner.ts';
import { type Context, reloadContext } from '../base/context.ts';
import { claimService, releaseService } from '../base/processes/service-file.ts';
import { gatherActivity } from '../heartbeat/record-activity.ts';
import { sweepReceipts } from './inbox/receipts.ts';
import { webhookSettings } from './webhook-settings.ts';

const RELOAD_MS = 1000;
const SWEEP_MS = 3_600_000;

/** The token that opens the inbox. There is none while the webhook is turned off. */
export function acceptedToken(context: Context): string | undefined {
  const { enabled, token } = webhookSettings(context.settings);
  return enabled ? token : undefined;
}

/** Follows the settings files, so that a new token or a mended engine needs no restart. Bad edits are passed over. */
export function liveContext(first: Context): () => Context {
  let [context, loadedAt] = [first, Date.now()];
  return () => {
    if (Math.abs(Date.now() - loadedAt) < RELOAD_MS) return context;
    loadedAt = Date.now();
    try {
      const next = reloadContext(first);
      webhookSettings(next.settings);
      context = next;
    } catch {
      // The last good settings hold. `arka doctor` reports the fault.
    }
    return context;
  };
}

/** Makes this process the webhook, and gives the function that ends that. */
export async function becomeWebhook(context: Context, url: string): Promise<() => Promise<void>> {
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
