import { type RoutineResult, routineResults } from '../../../routines/state/past-runs.ts';
import { selectedIn } from '../../list.ts';
import { memoFor } from '../../memo.ts';
import type { Page, PageLook } from '../../pages/page.ts';
import type { Pane, Reading } from '../../pane.ts';
import { type Link, onEnter, type Selection } from '../../situation.ts';
import type { Store } from '../../store/store.ts';
import { toRun } from '../subagents/list.ts';
import { ROUTINE_KEYS } from './keys.ts';
import { routineList } from './list.ts';
import { routinePage } from './page.ts';

/** The overview replaces a routine's view whenever its results change, so the view can be the cache key. */
function read(selection: Selection, { context }: Reading): RoutineResult[] | undefined {
  const view = selectedIn(selection, routineList);
  return view && memoFor(view, [], () => routineResults(context, view.routine.id));
}

function page(selection: Selection, look: PageLook, results?: RoutineResult[]): Page | undefined {
  const view = selectedIn(selection, routineList);
  return view && routinePage(view, look, results);
}

function link(selection: Selection): Link | undefined {
  const id = selectedIn(selection, routineList)?.last?.runId;
  return onEnter(id ? toRun(id) : undefined);
}

export const routinesPane: Pane<Store> = {
  list: routineList,
  detail: { read, page },
  bindings: ROUTINE_KEYS,
  command: 'arka routines list',
  link,
};
