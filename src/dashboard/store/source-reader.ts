import type { Context } from '../../base/context.ts';
import { readSession } from '../../chats/read-session.ts';
import type { ListedSession, Session } from '../../chats/session.ts';
import { LogWindow } from '../../runs/log-window.ts';
import type { Sources, Subject } from '../pages/page.ts';

/** The selected chat's, and those of the rows beside it. */
const TRANSCRIPTS_KEPT = 3;

/** Holds the log or the transcripts that are on screen, or one key away. */
export class SourceReader {
  log: LogWindow | undefined;
  /** By list entry, which is replaced whenever its file changes. The last used comes last. */
  readonly #transcripts = new Map<ListedSession, Session>();

  read(context: Context, { session, run }: Subject, following: boolean): Sources {
    try {
      if (run && this.log?.runId === run.id) this.log.catchUp(following);
      else this.log = run && new LogWindow(context, run.id);
      return { session: session && this.#transcript(context, session), log: this.log };
    } catch {
      // The file has gone bad since it was listed. The watcher is about to say so.
      return {};
    }
  }

  #transcript(context: Context, listed: ListedSession): Session {
    const kept = this.#transcripts;
    const session = kept.get(listed) ?? readSession(context, listed.chat);
    kept.delete(listed);
    kept.set(listed, session);
    for (const oldest of [...kept.keys()].slice(0, -TRANSCRIPTS_KEPT)) kept.delete(oldest);
    return session;
  }
}
