import { type Context, reloadContext, withSubagents } from '../../base/context.ts';
import { explain } from '../../base/refusal.ts';
import type { Chat } from '../../chats/chat.ts';
import { locateSession } from '../../chats/session-store.ts';
import { activeRuns } from '../../runs/run.ts';
import type { Overview } from './overview.ts';
import { OverviewReader } from './overview-reader.ts';
import { Pacer } from './pacer.ts';

/** At most one frame in this time, so that streaming output leaves time to handle keys. */
const FRAME_MS = 33;
/** Clocks on screen count seconds while anything is live or recent. Otherwise they count minutes. */
const LIVELY_TICK_MS = 1000;
const QUIET_TICK_MS = 5000;
const RECENT_SECONDS = 61;
/** Intervals for `ps`, which costs more than all the rest of an idle dashboard. They are checked on each tick. */
const PROCESSES_MS = { watched: 2000, watchedWhileQuiet: 9000, unwatched: 15_000, afterChange: 400 };

/** Keeps an overview up to date as files change, workers die and time passes. */
export class LiveOverview {
  #reader: OverviewReader;
  #reading = new AbortController();
  #stopWatching: (() => Promise<void>) | undefined;
  #tickTimer: NodeJS.Timeout | undefined;
  #lastSlowTick = Date.now();
  #lastProcessLook = 0;
  #livePids = '';
  #watchFailed = false;
  #isQuiet = false;
  /** Keyed by name, so that many changes to one file cost one read. */
  readonly #pendingReads = new Map<string, () => void>();
  readonly #frames = new Pacer(FRAME_MS, () => this.#flush());
  readonly #processLooks = new Pacer(PROCESSES_MS.afterChange, () => this.#lookAtProcesses());
  #processesWatched = false;
  #stopped = false;

  constructor(
    context: Context,
    private readonly options: { readOnly: boolean; onChange(overview: Overview): void },
  ) {
    this.#reader = new OverviewReader(context);
  }

  get context(): Context {
    return this.#reader.context;
  }

  get overview(): Overview {
    return this.#reader.overview;
  }

  /** Call it after the first frame, which it would only delay. */
  start(): void {
    this.#inBackground(this.#watch());
    this.#inBackground(this.#reader.readEngine());
    this.#processLooks.request();
    this.#tick();
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    this.#reading.abort();
    clearTimeout(this.#tickTimer);
    this.#frames.cancel();
    this.#processLooks.cancel();
    await this.#stopWatching?.();
  }

  set processesWatched(watched: boolean) {
    if (watched && !this.#processesWatched) this.#processLooks.request();
    this.#processesWatched = watched;
  }

  /** Applies the caller's own change at once, without waiting for the watcher. */
  refresh(changed: { chat?: Chat; runId?: string } = {}): void {
    const reader = this.#reader;
    const { chat, runId } = changed;
    if (chat)
      this.#pendingReads.set('chat', () =>
        reader.sessions.reread(locateSession(this.context.settings.paths.sessions, chat).file),
      );
    if (runId) this.#pendingReads.set('run', () => reader.runs.reread(`${runId}.json`));
    if (!chat && !runId) this.#pendingReads.set('slow', () => this.#readUnwatched());
    this.#flush();
  }

  #inBackground(work: Promise<unknown>): void {
    work.catch((error) => this.#reader.setFault(explain(error).message)).finally(() => this.#frames.request());
  }

  #schedule(name: string, read: () => void): void {
    this.#pendingReads.set(name, read);
    this.#frames.request();
  }

  #flush(): void {
    if (this.#stopped) return;
    const reads = [...this.#pendingReads.values()];
    this.#pendingReads.clear();
    for (const read of reads) {
      try {
        read();
      } catch (error) {
        this.#reader.setFault(explain(error).message);
      }
    }
    const { overview } = this;
    // When a service or a worker starts or stops, list the processes again.
    const workers = activeRuns(overview.runs).map((run) => `${run.attempt.worker?.pid} ${run.status}`);
    const pids = [overview.webhook.pid, overview.scheduler.pid, overview.stoppedBridge, ...workers].join();
    if (pids !== this.#livePids) this.#processLooks.request();
    this.#livePids = pids;
    if (this.#isQuiet && this.#isLively(overview)) this.#tick();
    this.options.onChange(overview);
  }

  async #watch(): Promise<void> {
    const { watchOverview } = await import('./watch-overview.ts');
    await this.#stopWatching?.();
    if (this.#stopped) return;
    this.#watchFailed = false;
    this.#stopWatching = watchOverview(this.#reader, {
      onDue: (name, read) => this.#schedule(name, read),
      onReady: () => this.#inBackground(this.#readAll()),
      onError: () => {
        this.#watchFailed = true;
      },
    });
  }

  async #readAll(): Promise<void> {
    this.#reading.abort();
    this.#reading = new AbortController();
    const reader = this.#reader;
    const { signal } = this.#reading;
    reader.readDrafts();
    reader.readServices();
    reader.readHeartbeat();
    reader.readUsage();
    const showProgress = setInterval(() => this.#frames.request(), 100);
    try {
      await Promise.all([reader.runs.readAll(signal), reader.sessions.readAll(signal)]);
    } finally {
      clearInterval(showProgress);
    }
  }

  /** Polls for changes that cause no file event: new settings, a moved cache folder, a server that died. */
  #readUnwatched(): void {
    const before = this.context;
    this.#reader.setFault(undefined);
    const context = withSubagents(reloadContext(before));
    const folders = ({ settings: { paths } }: Context): string => [paths.sessions, paths.subagents, paths.cache].join();
    const hasMoved = folders(context) !== folders(before);
    if (hasMoved) {
      this.#reader = new OverviewReader(context);
      this.#inBackground(this.#watch());
    }
    this.#reader.context = context;
    this.#reader.readServices();
    this.#reader.readSurroundings();
    if (hasMoved || JSON.stringify(context.settings.env) !== JSON.stringify(before.settings.env))
      this.#inBackground(this.#reader.readEngine());
    // Without file events, as at the inotify limit, rereading everything is slow but keeps the screen correct.
    if (this.#watchFailed) this.#inBackground(this.#readAll());
  }

  #lookAtProcesses(): void {
    if (this.#stopped) return;
    this.#lastProcessLook = Date.now();
    this.#inBackground(this.#reader.readProcesses());
  }

  #isLively({ runs, drafts, heartbeat, sessions }: Overview): boolean {
    const newest = Math.max(heartbeat.ts, sessions[0]?.lastActivity ?? 0);
    return activeRuns(runs).length > 0 || drafts.size > 0 || this.context.now() - newest < RECENT_SECONDS;
  }

  #tick(): void {
    const now = Date.now();
    this.#isQuiet = !this.#isLively(this.overview);
    clearTimeout(this.#tickTimer);
    this.#tickTimer = setTimeout(() => this.#tick(), this.#isQuiet ? QUIET_TICK_MS : LIVELY_TICK_MS);
    // Loaded here, as the first frame needs none of it.
    if (!this.options.readOnly) void import('../mend.ts').then(({ mend }) => mend(this.context));
    const watchedMs = this.#isQuiet ? PROCESSES_MS.watchedWhileQuiet : PROCESSES_MS.watched;
    if (now - this.#lastProcessLook > (this.#processesWatched ? watchedMs : PROCESSES_MS.unwatched))
      this.#processLooks.request();
    if (now - this.#lastSlowTick >= QUIET_TICK_MS - 100) {
      this.#lastSlowTick = now;
      this.#pendingReads.set('slow', () => this.#readUnwatched());
    }
    this.#schedule('live', () => {
      this.#reader.readLiveRuns();
      this.#reader.readDrafts();
      this.#reader.readUsage();
    });
  }
}
