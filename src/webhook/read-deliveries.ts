import type { Context } from '../base/context.ts';
import type { Delivery } from './webhook.ts';
import { newestDeliveries, webhookLogPaths } from './webhook-log.ts';

/** The files that grow as requests end. */
export function deliveryLogPaths(context: Context): string[] {
  return Object.values(webhookLogPaths(context.settings.paths.cache));
}

/** Newest first. */
export function readDeliveries(context: Context, limit: number): Delivery[] {
  return newestDeliveries(context.settings.paths.cache, limit);
}
