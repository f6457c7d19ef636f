import type { Context } from '../base/context.ts';
import type { Delivery } from './webhook.ts';
import { newestDeliveries, webhookLogPath } from './webhook-log.ts';

/** It is appended to, and now and then replaced by a rename. */
export function deliveryLogPath(context: Context): string {
  return webhookLogPath(context.settings.paths.cache);
}

/** Newest first. */
export function readDeliveries(context: Context, limit: number): Delivery[] {
  return newestDeliveries(context.settings.paths.cache, limit);
}
