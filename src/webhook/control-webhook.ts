import type { Context } from '../base/context.ts';
import { startService, stopService } from '../base/processes/control-service.ts';
import { isAlive, signalProcess } from '../base/processes/process-identity.ts';
import { Refusal } from '../base/refusal.ts';
import { waitUntil } from '../base/wait.ts';
import { readPythonPid } from './webhook-pid.ts';
import { type WebhookSettings, webhookSettings } from './webhook-settings.ts';
import { webhookStatus } from './webhook-status.ts';

const STOP_PATIENCE_MS = 10_000;

/** The settings, or the reason why a server must not start. A `disabled` refusal is cured by `initWebhook`. */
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

/** Stops our server, or else Python Arka's. `finishing` means that it is answering its last requests. */
export async function stopWebhook(context: Context): Promise<'stopped' | 'finishing' | 'not_running'> {
  const ours = await stopService(context, 'webhook');
  const python = ours === 'not_running' && readPythonPid(context.settings.paths)?.server;
  if (!python) return ours;
  signalProcess(python, 'SIGTERM');
  return (await waitUntil(() => !isAlive(python), STOP_PATIENCE_MS)) ? 'stopped' : 'finishing';
}
