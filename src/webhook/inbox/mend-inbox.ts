import type { Context } from '../../base/context.ts';
import { adoptOrphans } from './inbox-store.ts';

/** Sees to the messages that a killed process had accepted. It never fails its caller's own work. */
export async function mendInbox(context: Context): Promise<void> {
  try {
    const orphans = await adoptOrphans(context);
    if (orphans.length > 0) await (await import('./rescue-messages.ts')).rescueMessages(context, orphans);
  } catch {
    // They stay in the inbox, for the next process that looks.
  }
}
