import type { Context } from '../base/context.ts';
import { claimService } from '../base/processes/service-file.ts';
import { Refusal } from '../base/refusal.ts';
import { reachableUrl } from './webhook.ts';
import { webhookSettings } from './webhook-settings.ts';
import { webhookStatus } from './webhook-status.ts';

/** Runs the example bridge in this process, with Arka's settings as its variables. */
export async function runTelegramBridge(context: Context): Promise<void> {
  const { env, paths, variables } = context.settings;
  const { token } = webhookSettings(context.settings);
  if (!variables.text('TELEGRAM_TOKEN')) {
    throw new Refusal('invalid', 'TELEGRAM_TOKEN is not set', `Put the token from @BotFather in ${paths.config}/.env`);
  }
  if (!token) throw new Refusal('invalid', 'the webhook has no token', 'Run `arka webhook init` first.');
  process.title = 'arka webhook telegram';
  // Never released, so that others can tell that this bridge is in use, and should be running.
  await claimService(paths.cache, 'bridge', context.now());
  const WEBHOOK_URL = reachableUrl(webhookStatus(context).inbox_url);
  Object.assign(process.env, { WEBHOOK_URL, ...env, WEBHOOK_TOKEN: token });
  // @ts-expect-error The example is plain JavaScript, so that it can be copied and run as it is.
  await import('../../examples/telegram-bridge.mjs');
}
