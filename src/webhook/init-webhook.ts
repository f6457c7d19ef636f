import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { type Context, reloadContext } from '../base/context.ts';
import { Refusal } from '../base/refusal.ts';
import { mergeEnv } from '../base/settings/env-files.ts';
import { saveVariables } from '../base/settings/save-variables.ts';
import { shellWord } from '../base/text.ts';
import { reachableUrl } from './webhook.ts';
import { webhookSettings } from './webhook-settings.ts';
import { webhookStatus } from './webhook-status.ts';

export interface WebhookSetup {
  /** The .env file that was written. */
  path: string;
  /** False when there was one already, which bridges may be using. */
  madeToken: boolean;
  /** A command that posts a message. It reads the token from where that is kept. */
  curl: string;
}

/** A shell substitution that reads a variable from a .env file, whether it is exported, quoted or has a comment. */
function valueFrom(path: string, name: string): string {
  const script = `s/^[^#A-Z]*(ARKA_)?${name} *= *[\\"']?([^\\"'[:space:]]+).*/\\2/p`;
  return `$(sed -nE "${script}" ${shellWord(path)} | head -n 1)`;
}

function tokenReference({ settings }: Context): string {
  const name = 'WEBHOOK_TOKEN' in settings.env ? 'WEBHOOK_TOKEN' : 'REMOTE_TOKEN';
  const path = mergeEnv(settings.processEnv).sources[name];
  return path?.endsWith('.env') ? valueFrom(path, name) : `$${name}`;
}

/** Turns the webhook on, and makes a token unless one is set. Reload the context afterwards. */
export async function initWebhook(context: Context, { newToken = false } = {}): Promise<WebhookSetup> {
  const { processEnv, paths } = context.settings;
  const { sources } = mergeEnv(processEnv);
  const { token, enabled } = webhookSettings(context.settings);
  const inShell = (name: string): boolean => name in context.settings.env && !sources[name];
  const overridden = (!enabled && 'WEBHOOK_ENABLED') || (newToken && 'WEBHOOK_TOKEN');
  if (overridden && inShell(overridden)) {
    throw new Refusal('conflict', `${overridden} is set in your environment, which wins over .env`, 'Unset it first.');
  }
  // Change a setting in the file that sets it now, since the first file to set a variable wins.
  const fileFor = (name: string): string =>
    sources[name]?.endsWith('.env') ? sources[name] : join(paths.config, '.env');
  const path = fileFor('WEBHOOK_TOKEN');
  const madeToken = newToken || token === undefined;
  const values: Record<string, string> = madeToken ? { WEBHOOK_TOKEN: randomBytes(32).toString('hex') } : {};
  if (fileFor('WEBHOOK_ENABLED') !== path) await saveVariables(fileFor('WEBHOOK_ENABLED'), { WEBHOOK_ENABLED: '1' });
  await saveVariables(path, { WEBHOOK_ENABLED: '1', ...values });

  const saved = reloadContext(context);
  const curl = [
    `curl ${shellWord(reachableUrl(webhookStatus(saved).inbox_url))}`,
    `-H "Authorization: Bearer ${tokenReference(saved)}"`,
    `-H 'Content-Type: application/json'`,
    `-d '{"source": "curl", "chat_id": "me", "text": "Hello"}'`,
  ].join(' \\\n  ');
  return { path, madeToken, curl };
}
