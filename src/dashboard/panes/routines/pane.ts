import { listIn } from '../../list.ts';
import type { Page, PageLook } from '../../pages/page.ts';
import type { Pane } from '../../pane.ts';
import { type Link, onEnter, type Selection } from '../../situation.ts';
import type { Store } from '../../store/store.ts';
import { toRun } from '../subagents/list.ts';
import { ROUTINE_KEYS } from './keys.ts';
import { routineList } from './list.ts';
import { routinePage } from './page.ts';

function page({ lists }: Selection, look: PageLook): Page | undefined {
  const view = listIn(lists, routineList).selected;
  return view && routinePage(view, look);
}

function link({ lists }: Selection): Link | undefined {
  const id = listIn(lists, routineList).selected?.last?.runId;
  return onEnter(id ? toRun(id) : undefined);
}

export const routinesPane: Pane<Store> = {
  list: routineList,
  detail: { page },
  bindings: ROUTINE_KEYS,
  command: 'arka routines list',
  link,
};
