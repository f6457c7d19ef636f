import { readFileSync } from 'node:fs';
import type { Context } from '../../base/context.ts';
import { ifPresent } from '../../base/files/files.ts';

/**
 * Sends the reports that are due. Every command calls it, so it imports nothing when there are none, and never throws.
 */
export async function mendReports(context: Context): Promise<void> {
  try {
    const states = ifPresent(() => readFileSync(context.settings.paths.routineStates));
    if (states?.includes('"report":')) await (await import('./send-reports.ts')).sendReports(context);
  } catch {
    // They stay due, for the next process that looks.
  }
}
