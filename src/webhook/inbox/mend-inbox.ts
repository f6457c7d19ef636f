import type { Context } from '../../base/context.ts';
import { namesIn } from '../../base/files/files.ts';
import { inboxFolder } from '../webhook.ts';

/** Recovers the messages that a killed process had accepted. Every command calls it, so it imports lazily. */
export async function mendInbox(context: Context): Promise<void> {
  try {
    if (namesIn(inboxFolder(context.settings.paths.cache), '.json').length === 0) return;
    const orphans = await (await import('./inbox-store.ts')).adoptOrphans(context);
    if (orphans.length > 0) await (await import('./rescue-messages.ts')).rescueMessages(context, orphans);
  } catch {
    // They stay in the inbox, and the next call tries again.
  }
}
