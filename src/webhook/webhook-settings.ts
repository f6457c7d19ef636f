import type { Settings } from '../base/settings/settings.ts';

export interface WebhookSettings {
  enabled: boolean;
  token: string | undefined;
  host: string;
  /** 0 takes any free port. */
  port: number;
  maxChars: number;
  timeout: number;
  maxParallel: number;
  maxQueue: number;
  maxChatQueue: number;
  /** Answers an hour for a guest chat. 0 is no limit. */
  chatLimit: number;
}

export function webhookSettings({ variables }: Settings): WebhookSettings {
  return {
    enabled: variables.flag('WEBHOOK_ENABLED', false),
    token: variables.text('WEBHOOK_TOKEN') ?? variables.text('REMOTE_TOKEN'),
    host: variables.text('WEBHOOK_HOST')?.replace(/^\[(.*)\]$/, '$1') ?? '127.0.0.1',
    port: variables.whole('WEBHOOK_PORT', 8767, 0, 65_535),
    maxChars: variables.whole('WEBHOOK_MAX_CHARS', 4096, 1),
    timeout: variables.seconds('WEBHOOK_TIMEOUT', 300),
    maxParallel: variables.whole('WEBHOOK_MAX_PARALLEL', 16, 1),
    maxQueue: variables.whole('WEBHOOK_MAX_QUEUE', 256, 1),
    maxChatQueue: variables.whole('WEBHOOK_MAX_CHAT_QUEUE', 64, 1),
    chatLimit: variables.whole('WEBHOOK_CHAT_LIMIT', 600, 0),
  };
}
