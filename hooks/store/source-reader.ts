import type { Sources, Subject } from '../../src/dashboard/pages/page.ts';
import type { ListedSession } from '../../src/domain/overview.ts';
import type { Session } from '../../src/domain/session.ts';
import type { Context } from '../../src/operations/context.ts';
import { LogWindow } from '../../src/operations/overview/log-window.ts';
import { readSession } from '../../src/operations/sessions/read-session.ts';

/** Holds the one transcript or log that is on screen. */
export class SourceReader {
  log: LogWindow | undefined;
  #transcript: { listed: ListedSession; session: Session } | undefined;

  read(context: Context, { session: listed, run }: Subject, following: boolean): Sources {
    try {
      if (run && this.log?.runId === run.id) this.log.catchUp(following);
      else this.log = run && new LogWindow(context, run.id);
      // A list entry is replaced whenever its file changes.
      if (listed && listed !== this.#transcript?.listed)
        this.#transcript = { listed, session: readSession(context, listed.chat) };
    } catch {
      // The file has gone bad since it was listed. The watcher is about to say so.
      return {};
    }
    return { session: listed && this.#transcript?.session, log: this.log };
  }
}
