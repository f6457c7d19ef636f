import type { Context } from '../base/context.ts';
import { readService } from '../base/processes/service-file.ts';
import { originOf, type WebhookStatus } from './webhook.ts';
import { readPythonPid } from './webhook-pid.ts';
import { webhookSettings } from './webhook-settings.ts';

function addressIn(url = ''): { host: string; port: number } | undefined {
  const [, host, port] = /^http:\/\/\[?(.+?)\]?:(\d+)\//.exec(url) ?? [];
  return host ? { host, port: Number(port) } : undefined;
}

/** A running server of ours is reported with its actual address, since the settings may have changed meanwhile. */
export function webhookStatus(context: Context): WebhookStatus {
  const { paths } = context.settings;
  const settings = webhookSettings(context.settings);
  const ours = readService(paths.cache, 'webhook');
  const python = ours.state === 'running' ? undefined : readPythonPid(paths);
  const pid = ours.state === 'stopped' || python?.server ? python?.pid : ours.pid;
  const state = python?.server ? 'running' : ours.state;
  const { host, port } = (ours.state === 'running' && addressIn(ours.url)) || settings;
  return {
    enabled: settings.enabled || state === 'running',
    host,
    port,
    token_set: settings.token !== undefined,
    pid: String(pid ?? ''),
    running: state === 'running',
    inbox_url: `${originOf(host, port)}/v1/inbox`,
    health_url: `${originOf(host, port)}/v1/health`,
    pid_alive: state === 'running',
    state,
  };
}

/** The pid that `arka webhook telegram` last had, if it has ended and its token is still set. */
export function stoppedBridge({ settings }: Context): number | undefined {
  const bridge = readService(settings.paths.cache, 'bridge');
  return bridge.state === 'dead' && settings.variables.text('TELEGRAM_TOKEN') ? bridge.pid : undefined;
}

export interface WebhookHealth {
  ok: true;
  agent: string;
  webhook_enabled: boolean;
  running: boolean;
  listen: string;
}

export function webhookHealth(context: Context): WebhookHealth {
  const { enabled, running, inbox_url } = webhookStatus(context);
  return { ok: true, agent: context.settings.agentName, webhook_enabled: enabled, running, listen: inbox_url };
}
