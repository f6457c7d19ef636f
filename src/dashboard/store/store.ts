import { LiveOverview } from '../../app/overview/live-overview.ts';
import type { Overview } from '../../app/overview/overview.ts';
import { Pacer } from '../../app/overview/pacer.ts';
import { savePreferences } from '../../app/preferences/preferences.ts';
import type { Marks, Preferences } from '../../app/preferences/schema.ts';
import type { Context } from '../../base/context.ts';
import { explainInFull } from '../../base/refusal.ts';
import { type Binding, keymapWith } from '../binding.ts';
import { listsOf } from '../list.ts';
import { memoFor } from '../memo.ts';
import { detailOf, focusedPane, openPage, type Pane, type Parts } from '../pane.ts';
import type { Size } from '../scene/layout.ts';
import type { Scene, SceneInputs } from '../scene/scene.ts';
import type { Screen } from '../screen.ts';
import type { Selection, Tour } from '../situation.ts';
import { FIRST_STATE, type Notice, type UiState } from '../state.ts';
import { THEMES } from '../text/theme.ts';
import { SavedState } from './saved-state.ts';
import { SceneCache } from './scene-cache.ts';
import { settled } from './settle.ts';

export interface DashboardOptions {
  readOnly: boolean;
  ascii: boolean;
  demo: boolean;
  tour?: Tour;
}

const NOTICE_MS = 4000;
const SAVE_MARKS_MS = 2000;
/** Long enough for the frame to have reached the terminal. */
const PREPARE_MS = 5;
const REREAD_MS = 4000;

/** All that the dashboard holds. Keys and watchers change it; React reads `scene` from it. */
export class Store {
  readonly saved: SavedState;
  readonly openedAt: number;
  readonly live: LiveOverview;
  /** What was typed into each form before, oldest first. It is never written to disk. */
  readonly history = new Map<string, string[]>();
  #screen: Screen | undefined;
  #overview: Overview;
  #inputs: SceneInputs;
  #lastReread = Date.now();
  /** Set on quitting. It gathers the refusals that come too late for the screen. */
  #unseenRefusals: string[] | undefined;
  #likelyNext: UiState['selected'] | undefined;
  #prepareTimer: NodeJS.Timeout | undefined;
  #noticeTimer: NodeJS.Timeout | undefined;
  #beginClosing = (): void => {};
  /** Resolves on quitting, for waits that another process will see through. */
  readonly closing = new Promise<void>((resolve) => {
    this.#beginClosing = resolve;
  });
  readonly #scenes = new SceneCache();
  readonly #listeners = new Set<() => void>();
  readonly #working = new Set<Promise<unknown>>();
  readonly #marksSaver = new Pacer(SAVE_MARKS_MS, () => this.#saveMarks());

  constructor(
    context: Context,
    readonly options: DashboardOptions,
    readonly parts: Parts<Store>,
  ) {
    this.openedAt = context.now();
    this.saved = new SavedState(context);
    this.live = new LiveOverview(context, {
      readOnly: options.readOnly,
      onChange: (overview): void => this.#take(overview),
    });
    this.#overview = this.live.overview;
    this.#inputs = this.#gather(FIRST_STATE, undefined);
    const unknown = Object.keys(this.saved.preferences.keys).filter(
      (id) => !parts.bindings.some((each) => each.id === id),
    );
    if (unknown.length > 0) this.tell(`dashboard.json has keys for no such action: ${unknown.join(', ')}`, 'info');
  }

  get ui(): UiState {
    return this.#inputs.ui;
  }

  get keymap(): readonly Binding<Store>[] {
    const { keys } = this.saved.preferences;
    return memoFor(keys, [this], () => keymapWith(this.parts.bindings, keys));
  }

  get pane(): Pane<Store> {
    return focusedPane(this.parts, this.ui);
  }

  get context(): Context {
    return this.live.context;
  }

  get isAscii(): boolean {
    return this.options.ascii || this.saved.preferences.ascii;
  }

  get isClosing(): boolean {
    return this.#unseenRefusals !== undefined;
  }

  get screen(): Screen {
    return this.#screen as Screen;
  }

  set screen(screen: Screen) {
    this.#screen = screen;
  }

  /** Worked out when asked for, so that several keys in one chunk each see the last one's effect. */
  get scene(): Scene {
    return this.sceneAt(this.screen);
  }

  /** A pure function of the state and the size, which gives the same object until either changes. */
  sceneAt(size: Size): Scene {
    return this.#scenes.of(this.#inputs, size);
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  /** Changes the state, and reads what it now shows. */
  update(changes: Partial<UiState> = {}): void {
    const prepared = this.#scenes.preparedFor(this.#inputs, changes);
    this.#inputs = prepared ?? this.#gather({ ...this.ui, ...changes }, this.#inputs);
    this.live.processesWatched = this.ui.pane === 'processes';
    for (const listener of this.#listeners) listener();
  }

  /** Takes note that a scene has been drawn. */
  shown(scene: Scene): void {
    if (scene.ui === this.ui && scene.detail.rect && !openPage(this.parts, this.ui)) this.pane.onShown?.(this);
    const next = this.#likelyNext;
    if (!next) return;
    const prepare = (): void => {
      const ui = { ...this.ui, selected: { ...this.ui.selected, ...next } };
      this.#scenes.prepare(this.#gather(ui, { lists: this.#inputs.lists }), this.screen, this.#inputs);
    };
    this.#likelyNext = undefined;
    clearTimeout(this.#prepareTimer);
    this.#prepareTimer = setTimeout(prepare, PREPARE_MS).unref();
  }

  /** Names the item that the next key is likely to select. It is read and laid out once this key's frame is drawn. */
  prefetch(key: string): void {
    this.#likelyNext = { [this.ui.pane]: key };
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
    this.saved.mark(marks);
    this.#marksSaver.request();
    this.update();
  }

  prefer(changes: Partial<Preferences>, words: string): void {
    this.saved.preferences = { ...this.saved.preferences, ...changes };
    this.tell(words);
    if (!this.options.readOnly) this.perform(() => savePreferences(this.context, changes));
  }

  /** Waits for the operations under way, so that quitting loses none, and throws their refusals. */
  async close(): Promise<void> {
    this.#unseenRefusals = [];
    this.#beginClosing();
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
      this.saved.reread(this.context);
    }
    this.update();
    for (const pane of this.parts.panes) pane.onOverview?.(this, before, overview);
  }

  #saveMarks(): void {
    if (!this.options.readOnly) this.perform(() => this.saved.saveMarks(this.context));
  }

  #gather(wanted: UiState, previous: Partial<SceneInputs> | undefined): SceneInputs {
    const { context, parts, keymap } = this;
    const { marks, preferences } = this.saved;
    const [overview, now] = [this.#overview, context.now()];
    const lists = listsOf(parts.panes, { overview, ui: wanted, marks, sort: preferences.sort, now }, previous?.lists);
    const selection = { overview, lists, ui: settled(wanted, lists) };
    const theme = THEMES[context.settings.env.NO_COLOR ? 'mono' : preferences.theme];
    const source = this.#read(selection, previous?.source);
    const { readOnly, tour } = this.options;
    return { ...selection, parts, keymap, marks, theme, now, source, readOnly, tour: tour?.(selection, theme) ?? [] };
  }

  #read(selection: Selection, previous: unknown): unknown {
    const following = selection.ui.scroll === undefined;
    const reading = { context: this.context, previous, following, redraw: (): void => this.update() };
    try {
      return detailOf(this.parts, selection.ui).read?.(selection, reading);
    } catch {
      // The file has gone bad since it was listed. The watcher is about to say so.
      return undefined;
    }
  }
}
