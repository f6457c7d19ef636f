import { LogWindow } from '../../../../runs/record/log-window.ts';
import { revealDetail } from '../../../actions/navigation.ts';
import { FRESH_DETAIL } from '../../../state.ts';
import type { Store } from '../../../store/store.ts';
import { digestOf } from './digest.ts';

const stepKeys = (log: LogWindow | undefined): string[] => (log ? [...digestOf(log).steps.keys()] : []);

function logOf(store: Store): LogWindow | undefined {
  if (store.ui.page !== 'item') store.update(FRESH_DETAIL);
  return store.scene.source instanceof LogWindow ? store.scene.source : undefined;
}

function open(store: Store, marked: string | undefined): void {
  const log = logOf(store);
  const step = log && digestOf(log).steps.get(marked ?? '');
  if (!marked || !step) {
    store.tell('There is no step to open.', 'info');
    return;
  }
  // The output of a step that still runs is followed.
  const scroll = step.result || step.cutOff ? { key: marked, line: 0 } : undefined;
  store.update({ marked, scroll });
  revealDetail(store);
}

/** Opens the last step in view, or closes the open one. */
export function toggleStep(store: Store): void {
  const keys = new Set(stepKeys(logOf(store)));
  if (keys.has(store.ui.marked ?? '')) store.update(FRESH_DETAIL);
  else open(store, store.scene.detail.viewport.keys.findLast((key) => keys.has(key)) ?? [...keys].at(-1));
}

/** Opens the step before or after the open one. Past the last, the page follows the run again. */
export function openNeighbour(store: Store, by: 1 | -1): void {
  const log = logOf(store);
  const { marked = '' } = store.ui;
  const neighbour = (keys: string[]): string | undefined => keys[keys.indexOf(marked) + by];
  if (!log || !stepKeys(log).includes(marked)) {
    toggleStep(store);
    return;
  }
  if (neighbour(stepKeys(log)) === undefined) log[by < 0 ? 'earlier' : 'later']();
  const next = neighbour(stepKeys(log));
  if (next !== undefined || by < 0) open(store, next ?? marked);
  else store.update(FRESH_DETAIL);
}
