import type { Screen } from '../../../hooks/use-screen.ts';
import { LiveOverview } from '../../app/overview/live-overview.ts';
import type { Overview } from '../../app/overview/overview.ts';
import { Pacer } from '../../app/overview/pacer.ts';
import { savePreferences } from '../../app/preferences/preferences.ts';
import type { Marks, Preferences } from '../../app/preferences/schema.ts';
import type { Context } from '../../base/context.ts';
import { explainInFull } from '../../base/refusal.ts';
import { unknownActions } from '../keymap.ts';
import { SMALLEST } from '../layout.ts';
import type { Sources, Subject } from '../pages/page.ts';
import { fingerprintOf, isUnread } from '../panes/sessions.ts';
import { composeScene, type Scene } from '../scene.ts';
import { FIRST_STATE, FRESH_DETAIL, type Notice, type UiState } from '../state.ts';
import { THEMES } from '../theme.ts';
import { announce } from './announce.ts';
import { Remembered } from './remembered.ts';
import { SourceReader } from './source-reader.ts';
import { TranscriptSearch } from './transcript-search.ts';

export interface DashboardOptions {
  readOnly: boolean;
  ascii: boolean;
  demo: boolean;
}

const NOTICE_MS = 4000;
const SAVE_MARKS_MS = 2000;
/** Long enough for the frame to have reached the terminal. */
const PREPARE_MS = 5;
const REREAD_MS = 4000;

/** All that the dashboard holds. Keys and watchers change it; React reads `scene` from it. */
export class Store {
  ui: UiState = FIRST_STATE;
  readonly remembered: Remembered;
  readonly openedAt: number;
  readonly live: LiveOverview;
  readonly sources: SourceReader = new SourceReader();
  readonly search: TranscriptSearch = new TranscriptSearch(this);
  /** What was typed into each form before, oldest first. It is never written to disk. */
  readonly history = new Map<string, string[]>();
  /** The last press of the approve key, which must not run on into a request that nobody has read. */
  lastApproval: { id: string | undefined; at: number } | undefined;
  #screen: Screen | undefined;
  #overview: Overview;
  #scene: Scene | undefined;
  #isStale = true;
  #lastReread = Date.now();
  /** Set on quitting. It gathers the refusals that come too late for the screen. */
  #unseenRefusals: string[] | undefined;
  #prepareTimer: NodeJS.Timeout | undefined;
  #noticeTimer: NodeJS.Timeout | undefined;
  #beginClosing = (): void => {};
  /** Resolves on quitting, for waits that another process will see through. */
  readonly closing = new Promise<void>((resolve) => {
    this.#beginClosing = resolve;
  });
  readonly #listeners = new Set<() => void>();
  readonly #working = new Set<Promise<unknown>>();
  readonly #marksSaver = new Pacer(SAVE_MARKS_MS, () => this.#saveMarks());

  constructor(
    context: Context,
    readonly options: DashboardOptions,
  ) {
    this.openedAt = context.now();
    this.remembered = new Remembered(context);
    this.live = new LiveOverview(context, {
      readOnly: options.readOnly,
      onChange: (overview): void => this.#take(overview),
    });
    this.#overview = this.live.overview;
    const unknown = unknownActions(this.remembered.preferences.keys);
    if (unknown.length > 0) this.tell(`dashboard.json has keys for no such action: ${unknown.join(', ')}`, 'info');
  }

  get context(): Context {
    return this.live.context;
  }

  get isAscii(): boolean {
    return this.options.ascii || this.remembered.preferences.ascii;
  }

  get isClosing(): boolean {
    return this.#unseenRefusals !== undefined;
  }

  get screen(): Screen {
    return this.#screen as Screen;
  }

  set screen(screen: Screen) {
    this.#isStale ||= screen.columns !== this.#screen?.columns || screen.rows !== this.#screen.rows;
    this.#screen = screen;
  }

  /** Worked out when asked for, so that several keys in one chunk each see the last one's effect. */
  get scene(): Scene {
    if (this.#scene && !this.#isStale) return this.#scene;
    this.#scene = this.#compose(this.ui);
    // What the scene settles (a selection, a chat now read) can change it once more.
    if (this.#settle(this.#scene)) this.#scene = this.#compose(this.ui);
    this.#isStale = false;
    return this.#scene;
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  update(changes: Partial<UiState> = {}): void {
    this.ui = { ...this.ui, ...changes };
    this.live.processesWatched = this.ui.pane === 'processes';
    this.#isStale = true;
    for (const listener of this.#listeners) listener();
  }

  /** Between keys, reads and lays out the chat that the next one is likely to show, so that it has only to be drawn. */
  prepareChat(file: string): void {
    clearTimeout(this.#prepareTimer);
    const prepare = (): Scene => this.#compose({ ...this.ui, selected: { ...this.ui.selected, sessions: file } });
    this.#prepareTimer = setTimeout(prepare, PREPARE_MS).unref();
  }

  /** A refusal stays until the next key. Other notices leave by themselves. */
  tell(text: string, tone: Notice['tone'] = 'done'): void {
    const notice = { text, tone };
    this.update({ notice });
    clearTimeout(this.#noticeTimer);
    if (tone === 'refused') {
      this.#unseenRefusals?.push(text);
      return;
    }
    this.#noticeTimer = setTimeout(
      () => this.ui.notice === notice && this.update({ notice: undefined }),
      NOTICE_MS,
    ).unref();
  }

  /** Runs an operation, and reports its words or its refusal. Quitting waits for it. */
  perform(work: () => Promise<unknown>): void {
    const done = (async (): Promise<void> => {
      try {
        const words = await work();
        if (typeof words === 'string') this.tell(words);
      } catch (error) {
        this.tell(explainInFull(error, '\n'), 'refused');
      }
    })();
    this.#working.add(done);
    void done.finally(() => this.#working.delete(done));
  }

  setMarks(marks: Marks): void {
    this.remembered.mark(marks);
    this.#marksSaver.request();
  }

  prefer(changes: Partial<Preferences>, words: string): void {
    this.remembered.preferences = { ...this.remembered.preferences, ...changes };
    this.tell(words);
    if (!this.options.readOnly) this.perform(() => savePreferences(this.context, changes));
  }

  /** Waits for the operations under way, so that quitting loses none, and throws their refusals. */
  async close(): Promise<void> {
    this.#unseenRefusals = [];
    this.#beginClosing();
    this.search.stop();
    this.#marksSaver.cancel();
    this.#saveMarks();
    while (this.#working.size > 0) await Promise.all(this.#working);
    await this.live.stop();
    if (this.#unseenRefusals.length > 0) throw new Error(this.#unseenRefusals.join('\n'));
  }

  #take(overview: Overview): void {
    const before = this.#overview;
    this.#overview = overview;
    if (Date.now() - this.#lastReread > REREAD_MS && this.#working.size === 0 && !overview.fault) {
      this.#lastReread = Date.now();
      this.remembered.reread(this.context);
    }
    this.update();
    announce(this, before, overview);
    if (before.loading && !overview.loading) this.search.restart();
  }

  #saveMarks(): void {
    if (!this.options.readOnly) this.perform(() => this.remembered.saveMarks(this.context));
  }

  #compose(ui: UiState): Scene {
    const { context, screen } = this;
    const { marks, keymap, preferences } = this.remembered;
    const theme = THEMES[context.settings.env.NO_COLOR ? 'mono' : preferences.theme];
    const size = { columns: Math.max(SMALLEST.columns, screen.columns), rows: Math.max(SMALLEST.rows, screen.rows) };
    const read = (subject: Subject): Sources => this.sources.read(context, subject, ui.scroll === undefined);
    const inputs = { ...this.options, overview: this.#overview, ui, marks, keymap, theme, size, read };
    return composeScene({ ...inputs, sort: preferences.sort, now: context.now() }, this.#scene);
  }

  /** Pins the focused list's selection to its item, and says whether anything on screen has changed by it. */
  #settle({ lists, detail, sources }: Scene): boolean {
    const { ui } = this;
    const { marks } = this.remembered;
    const selected = { ...ui.selected, [ui.pane]: lists[ui.pane].selectedKey };
    const hasMoved = ui.selected[ui.pane] !== undefined && selected[ui.pane] !== ui.selected[ui.pane];
    const about = ui.dialog?.kind === 'question' ? ui.dialog.about : undefined;
    const isOrphaned = about !== undefined && lists[about.pane].selectedKey !== about.key;
    this.ui = { ...ui, selected };
    if (hasMoved && ui.page === 'item') this.ui = { ...this.ui, ...FRESH_DETAIL };
    if (isOrphaned)
      this.ui = { ...this.ui, dialog: undefined, notice: { text: 'It is gone, so nothing was done.', tone: 'info' } };

    const chat = sources.session && detail.rect ? lists.sessions.selected : undefined;
    const isRead = chat !== undefined && isUnread(chat, marks);
    if (isRead) this.setMarks({ ...marks, read: { ...marks.read, [fingerprintOf(chat)]: chat.lastActivity } });
    return (hasMoved && (ui.scroll ?? ui.marked) !== undefined) || isOrphaned || isRead;
  }
}
