import type { Context } from '../base/context.ts';
import { askToStop, type StopOutcome, startService, stopService } from '../base/processes/control-service.ts';
import { Refusal } from '../base/refusal.ts';
import { readPythonPid } from './webhook-pid.ts';
import { type WebhookSettings, webhookSettings } from './webhook-settings.ts';
import { webhookStatus } from './webhook-status.ts';

/** Returns the settings, or throws why a server cannot start. `initWebhook` fixes a `disabled` refusal. */
export function readyToServe(context: Context): WebhookSettings {
  const settings = webhookSettings(context.settings);
  const { state, pid } = webhookStatus(context);
  if (state === 'running') {
    throw new Refusal('conflict', `the webhook is already running (pid ${pid}); \`arka webhook stop\` stops it`);
  }
  const wayOut = 'Run `arka webhook init`, which makes a token and sets WEBHOOK_ENABLED=1.';
  if (!settings.enabled) throw new Refusal('disabled', 'the webhook is off', wayOut);
  if (!settings.token) throw new Refusal('disabled', 'WEBHOOK_TOKEN is not set', wayOut);
  return settings;
}

/** Starts the server in the background, and returns once it is listening. */
export async function startWebhook(context: Context): Promise<{ pid: number; url: string }> {
  readyToServe(context);
  const pid = await startService(context, 'webhook');
  return { pid, url: webhookStatus(context).inbox_url };
}

/** Stops our server, or else Python Arka's. */
export async function stopWebhook(context: Context): Promise<StopOutcome | 'not_running'> {
  const ours = await stopService(context, 'webhook');
  const python = ours === 'not_running' && readPythonPid(context.settings.paths)?.server;
  return python ? askToStop(python) : ours;
}
