import { type Action, keymapWith, unknownActions } from '../../src/dashboard/keymap.ts';
import { SMALLEST } from '../../src/dashboard/layout.ts';
import type { Sources, Subject } from '../../src/dashboard/pages/page.ts';
import { fingerprintOf, isUnread } from '../../src/dashboard/panes/sessions.ts';
import { composeScene, type Scene } from '../../src/dashboard/scene.ts';
import { FIRST_STATE, FRESH_DETAIL, type Notice, type UiState } from '../../src/dashboard/state.ts';
import { THEMES } from '../../src/dashboard/theme.ts';
import type { Overview } from '../../src/domain/overview.ts';
import type { Marks, Preferences } from '../../src/domain/preferences.ts';
import { explain } from '../../src/domain/refusal.ts';
import type { Context } from '../../src/operations/context.ts';
import { LiveOverview } from '../../src/operations/overview/live-overview.ts';
import { readMarks, saveMarks } from '../../src/operations/overview/marks.ts';
import { Pacer } from '../../src/operations/overview/pacer.ts';
import { readPreferences, savePreferences } from '../../src/operations/overview/preferences.ts';
import type { Screen } from '../use-screen.ts';
import { announce } from './announce.ts';
import { SourceReader } from './source-reader.ts';
import { TranscriptSearch } from './transcript-search.ts';

export interface DashboardOptions {
  readOnly: boolean;
  ascii: boolean;
  demo: boolean;
}

const NOTICE_MS = 4000;
const SAVE_MARKS_MS = 2000;

export function refusalText(error: unknown): string {
  const { message, hint } = explain(error);
  return hint ? `${message}\n${hint}` : message;
}

/** All that the dashboard holds. Keys and watchers change it; React reads `scene` from it. */
export class Store {
  ui: UiState = FIRST_STATE;
  preferences: Preferences;
  keymap: Action[];
  marks: Marks;
  readonly openedAt: number;
  readonly live: LiveOverview;
  readonly sources: SourceReader = new SourceReader();
  readonly search: TranscriptSearch = new TranscriptSearch(this);
  /** What was typed into each form before, oldest first. It is never written to disk. */
  readonly history = new Map<string, string[]>();
  #screen: Screen | undefined;
  #overview: Overview;
  #scene: Scene | undefined;
  #isStale = true;
  #hasUnsavedMarks: boolean;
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
    this.preferences = readPreferences(context).preferences;
    this.keymap = keymapWith(this.preferences.keys);
    const marks = readMarks(context);
    this.marks = marks ?? { since: context.now(), read: {}, dismissed: {} };
    this.#hasUnsavedMarks = !marks;
    this.live = new LiveOverview(context, {
      readOnly: options.readOnly,
      onChange: (overview): void => this.#take(overview),
    });
    this.#overview = this.live.overview;
    const unknown = unknownActions(this.preferences.keys);
    if (unknown.length > 0) this.tell(`dashboard.json has keys for no such action: ${unknown.join(', ')}`, 'info');
  }

  get context(): Context {
    return this.live.context;
  }

  get isAscii(): boolean {
    return this.options.ascii || this.preferences.ascii;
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
    let scene = this.#compose();
    // What the scene settles (a selection, a chat now read) can change it once more.
    if (this.#settle(scene)) scene = this.#compose();
    this.#isStale = false;
    return scene;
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

  /** A refusal stays until the next key. Other notices leave by themselves. */
  tell(text: string, tone: Notice['tone'] = 'done'): void {
    const notice = { text, tone };
    this.update({ notice });
    clearTimeout(this.#noticeTimer);
    if (tone === 'refused') return;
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
        this.tell(refusalText(error), 'refused');
      }
    })();
    this.#working.add(done);
    void done.finally(() => this.#working.delete(done));
  }

  setMarks(marks: Marks): void {
    this.marks = marks;
    this.#hasUnsavedMarks = true;
    this.#marksSaver.request();
  }

  prefer(changes: Partial<Preferences>, words: string): void {
    this.preferences = { ...this.preferences, ...changes };
    this.tell(words);
    if (!this.options.readOnly) this.perform(() => savePreferences(this.context, changes));
  }

  /** Waits for the operations under way, so that quitting loses none. */
  async close(): Promise<void> {
    this.#beginClosing();
    this.search.stop();
    this.#marksSaver.cancel();
    this.#saveMarks();
    while (this.#working.size > 0) await Promise.all(this.#working);
    await this.live.stop();
  }

  #take(overview: Overview): void {
    const before = this.#overview;
    this.#overview = overview;
    this.update();
    announce(this, before, overview);
    if (before.loading && !overview.loading) this.search.restart();
  }

  #saveMarks(): void {
    if (!this.#hasUnsavedMarks || this.options.readOnly) return;
    this.#hasUnsavedMarks = false;
    // Losing these costs a few "unread" dots, which is no reason to interrupt anyone.
    this.perform(() => saveMarks(this.context, this.marks).catch(() => {}));
  }

  #compose(): Scene {
    const { context, ui, marks, keymap, preferences, screen } = this;
    const theme = THEMES[context.settings.env.NO_COLOR ? 'mono' : preferences.theme];
    const size = { columns: Math.max(SMALLEST.columns, screen.columns), rows: Math.max(SMALLEST.rows, screen.rows) };
    const read = (subject: Subject): Sources => this.sources.read(context, subject, ui.scroll === undefined);
    const inputs = { ...this.options, overview: this.#overview, ui, marks, keymap, theme, size, read };
    this.#scene = composeScene({ ...inputs, sort: preferences.sort, now: context.now() }, this.#scene);
    return this.#scene;
  }

  /** Pins the focused list's selection to its item, and says whether anything on screen has changed by it. */
  #settle({ lists, detail, sources }: Scene): boolean {
    const { ui, marks } = this;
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
