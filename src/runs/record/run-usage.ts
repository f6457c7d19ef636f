import { usageFolder } from '../../agents/usage/ledger.ts';
import type { Sum } from '../../agents/usage/sums.ts';
import { ALL_TIME, sumsOf } from '../../agents/usage/tally.ts';
import type { Context } from '../../base/context.ts';

/** The calls of all of a run's attempts. Undefined when it has made none. */
export function runUsage({ settings }: Context, id: string): Sum | undefined {
  return sumsOf(usageFolder(settings.paths), ALL_TIME, 'run').get(id);
}
