import type { Context } from '../base/context.ts';
import { readService } from '../base/processes/service-file.ts';
import { originOf, type WebhookStatus } from './webhook.ts';
import { readPythonPid } from './webhook-pid.ts';
import { webhookSettings } from './webhook-settings.ts';

/** A live server of ours is reported with its own address, which may not be the one that the settings now give. */
export function webhookStatus(context: Context): WebhookStatus {
  const { paths } = context.settings;
  const settings = webhookSettings(context.settings);
  const ours = readService(paths.cache, 'webhook');
  const python = ours.state === 'running' ? undefined : readPythonPid(paths);
  const pid = ours.state === 'stopped' || python?.server ? python?.pid : ours.pid;
  const state = python?.server ? 'running' : ours.state;
  const [, liveHost, livePort] =
    (ours.state === 'running' && /^http:\/\/\[?(.+?)\]?:(\d+)\//.exec(ours.url ?? '')) || [];
  const [host, port] = [liveHost ?? settings.host, Number(livePort ?? settings.port)];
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
