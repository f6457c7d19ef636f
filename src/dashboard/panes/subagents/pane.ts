import type { LogWindow } from '../../../runs/record/log-window.ts';
import { isActive } from '../../../runs/run.ts';
import type { Page, PageLook } from '../../pages/page.ts';
import type { Pane } from '../../pane.ts';
import type { Link, Selection } from '../../situation.ts';
import type { Store } from '../../store/store.ts';
import { announce } from './announce.ts';
import { SUBAGENT_KEYS } from './keys.ts';
import { runList } from './list.ts';
import { runPage } from './page.ts';
import { readLog, resultToCopy, selectedRun } from './selected-run.ts';

function page(selection: Selection, look: PageLook, log: LogWindow | undefined): Page | undefined {
  const run = selectedRun(selection);
  return run && runPage(run, log, selection.ui.marked, look);
}

function link(selection: Selection): Link | undefined {
  const run = selectedRun(selection);
  if (run?.attempt.worker && isActive(run))
    return { label: 'process', pane: 'processes', key: String(run.attempt.worker.pid) };
  return run?.routine_id ? { label: 'routine', pane: 'routines', key: run.routine_id } : undefined;
}

export const subagentsPane: Pane<Store> = {
  list: runList,
  detail: { read: readLog, page },
  bindings: SUBAGENT_KEYS,
  command: 'subagent list',
  link,
  textToCopy: resultToCopy,
  onOverview: announce,
};
