import { LiveOverview } from '../../app/overview/live-overview.ts';
import type { Overview } from '../../app/overview/overview.ts';
import { Pacer } from '../../app/overview/pacer.ts';
import { savePreferences } from '../../app/preferences/preferences.ts';
import type { Marks, Preferences } from '../../app/preferences/schema.ts';
import type { Context } from '../../base/context.ts';
import { explainInFull, orUndefined } from '../../base/refusal.ts';
import { type Binding, keymapWith } from '../binding.ts';
import { listsOf } from '../list.ts';
import { memoFor } from '../memo.ts';
import { detailOf, focusedPane, openPage, type Pane, type Parts } from '../pane.ts';
import type { Size } from '../scene/layout.ts';
import type { Scene, SceneInputs } from '../scene/scene.ts';
import type { Screen } from '../screen.ts';
import type { Selection, Tour } from '../situation.ts';
import { FIRST_STATE, isBoxed, type Notice, type UiState } from '../state.ts';
import { THEMES } from '../text/theme.ts';
import { Operations } from './operations.ts';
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
/** Long enough for the current frame to have reached the terminal. */
const PREFETCH_DELAY_MS = 5;
const REREAD_SAVED_MS = 4000;

/** All of the dashboard's state. Keys and file watchers change it, and React reads `scene` from it. */
export class Store {
  readonly saved: SavedState;
  readonly openedAt: number;
  readonly live: LiveOverview;
  readonly operations = new Operations((text, tone) => this.tell(text, tone));
  /** Earlier entries of each form field, oldest first. They are never written to disk. */
  readonly history = new Map<string, string[]>();
  /** Set by `useScene`, before any key can arrive. */
  screen!: Screen;
  #overview: Overview;
  #inputs: SceneInputs;
  #lastReread = Date.now();
  #likelyNext: UiState['selected'] | undefined;
  #prefetchTimer: NodeJS.Timeout | undefined;
  #noticeTimer: NodeJS.Timeout | undefined;
  readonly #scenes = new SceneCache();
  readonly #listeners = new Set<() => void>();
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
      onChange: (overview): void => this.#onOverview(overview),
    });
    this.#overview = this.live.overview;
    const hasOnlyRuns = this.#overview.sessionCount === 0 && this.#overview.runCount > 0;
    this.#inputs = this.#gather(hasOnlyRuns ? { ...FIRST_STATE, pane: 'subagents' } : FIRST_STATE, undefined);
    const unknown = Object.keys(this.saved.preferences.keys).filter(
      (id) => !parts.bindings.some((each) => each.id === id),
    );
    if (unknown.length > 0) this.tell(`dashboard.json has keys for no such action: ${unknown.join(', ')}`, 'info');
  }

  get ui(): UiState {
    return this.#inputs.ui;
  }

  /** Every binding, with the user's keys. */
  get allBindings(): readonly Binding<Store>[] {
    const { keys } = this.saved.preferences;
    return memoFor(keys, [this], () => keymapWith(this.parts.bindings, keys));
  }

  /** The bindings that the screen offers. A read-only one names none that write. */
  get keymap(): readonly Binding<Store>[] {
    const all = this.allBindings;
    return this.options.readOnly ? memoFor(this, [all], () => all.filter(({ writes }) => !writes)) : all;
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

  /** Computed on demand, so that keys which arrive together each see the effect of the one before. */
  get scene(): Scene {
    return this.sceneAt(this.screen);
  }

  /** Returns the same object until the state or the size changes, as `useSyncExternalStore` requires. */
  sceneAt(size: Size): Scene {
    return this.#scenes.of(this.#inputs, size);
  }

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  /** Changes the state, reads the files that the new state shows, and notifies React. */
  update(changes: Partial<UiState> = {}): void {
    const prepared = this.#scenes.preparedFor(this.#inputs, changes);
    this.#inputs = prepared ?? this.#gather({ ...this.ui, ...changes }, this.#inputs);
    const row = this.options.tour?.rowToSelect(this.#inputs);
    if (row) this.#inputs = this.#gather(this.#selecting({ [this.ui.pane]: row }), this.#inputs);
    this.live.processesWatched = this.ui.pane === 'processes';
    for (const listener of this.#listeners) listener();
  }

  /** Runs the side effects of a frame that has been drawn. */
  shown(scene: Scene): void {
    if (scene.ui === this.ui && scene.detail.rect && !openPage(this.parts, this.ui)) this.pane.onShown?.(this);
    const next = this.#likelyNext;
    if (!next) return;
    this.#likelyNext = undefined;
    clearTimeout(this.#prefetchTimer);
    this.#prefetchTimer = setTimeout(() => this.#prepareScene(next), PREFETCH_DELAY_MS).unref();
  }

  /** Names the item that the next key will probably select. Its scene is prepared after this frame is drawn. */
  prefetch(key: string): void {
    this.#likelyNext = { [this.ui.pane]: key };
  }

  /** Shows a notice. One in the footer times out. */
  tell(text: string, tone: Notice['tone'] = 'done'): void {
    const notice = { text, tone };
    this.update({ notice });
    clearTimeout(this.#noticeTimer);
    const dismiss = (): void => {
      if (this.ui.notice === notice) this.update({ notice: undefined });
    };
    if (!isBoxed(notice)) this.#noticeTimer = setTimeout(dismiss, NOTICE_MS).unref();
  }

  /** Runs an operation, then shows the text that it returns or the error that it throws. */
  perform(work: () => Promise<unknown>): void {
    this.operations.start(work);
  }

  /** Handles a key or a click. Even scrolling or opening a form reads files, and a bad one must not end the program. */
  guard(handle: () => void): void {
    try {
      handle();
    } catch (error) {
      this.tell(explainInFull(error, '\n'), 'refused');
    }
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

  /** Waits for pending operations, so that quitting loses none, and throws if any of them fails meanwhile. */
  async close(): Promise<void> {
    this.#marksSaver.cancel();
    this.#saveMarks();
    const failures = await this.operations.finish();
    await this.live.stop();
    if (failures.length > 0) throw new Error(failures.join('\n'));
  }

  #selecting(selected: UiState['selected']): UiState {
    return { ...this.ui, selected: { ...this.ui.selected, ...selected } };
  }

  #prepareScene(selected: UiState['selected']): void {
    const ui = this.#selecting(selected);
    this.#scenes.prepare(this.#gather(ui, { lists: this.#inputs.lists }), this.screen, this.#inputs);
  }

  #onOverview(overview: Overview): void {
    const before = this.#overview;
    this.#overview = overview;
    // A pending operation may be saving a preference, which an older file must not undo.
    if (Date.now() - this.#lastReread > REREAD_SAVED_MS && this.operations.isIdle && !overview.fault) {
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
    const overview = this.#overview;
    const now = context.now();
    const lists = listsOf(parts.panes, { overview, ui: wanted, marks, sort: preferences.sort, now }, previous?.lists);
    const selection = { overview, lists, ui: settled(wanted, lists) };
    const theme = THEMES[context.settings.env.NO_COLOR ? 'mono' : preferences.theme];
    const source = this.#read(selection, previous?.source);
    const { readOnly, tour } = this.options;
    return {
      ...selection,
      parts,
      keymap,
      marks,
      theme,
      now,
      source,
      readOnly,
      tour: tour?.lines(selection, theme) ?? [],
    };
  }

  #read(selection: Selection, previous: unknown): unknown {
    const following = selection.ui.scroll === undefined;
    const reading = { context: this.context, previous, following, redraw: (): void => this.update() };
    // The file may have been damaged since it was listed. The watcher will report that.
    return orUndefined(() => detailOf(this.parts, selection.ui).read?.(selection, reading));
  }
}
