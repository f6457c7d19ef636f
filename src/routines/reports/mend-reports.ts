import { readFileSync } from 'node:fs';
import type { Context } from '../../base/context.ts';
import { ifPresent } from '../../base/files/files.ts';
import { statePath } from '../state-path.ts';

/** Sends the reports that are due, and never fails its caller. With none to come it loads nothing. */
export async function mendReports(context: Context): Promise<void> {
  try {
    const states = ifPresent(() => readFileSync(statePath(context.settings.paths.cache)));
    if (states?.includes('"report":')) await (await import('./send-reports.ts')).sendReports(context);
  } catch {
    // They stay due, for the next process that looks.
  }
}
