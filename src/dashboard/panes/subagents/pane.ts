import type { LogWindow } from '../../../runs/record/log-window.ts';
import type { Page, PageLook } from '../../pages/page.ts';
import type { Pane } from '../../pane.ts';
import type { Selection } from '../../situation.ts';
import type { Store } from '../../store/store.ts';
import { announce } from './announce.ts';
import { SUBAGENT_KEYS } from './keys.ts';
import { linkFromRun } from './link.ts';
import { runList } from './list.ts';
import { runPage } from './page.ts';
import { readLog, resultToCopy, selectedRun } from './selected-run.ts';

function page(selection: Selection, look: PageLook, log: LogWindow | undefined): Page | undefined {
  const run = selectedRun(selection);
  return run && runPage(run, log, selection.ui.marked, look);
}

export const subagentsPane: Pane<Store> = {
  list: runList,
  detail: { read: readLog, page },
  bindings: SUBAGENT_KEYS,
  command: 'subagent list',
  link: linkFromRun,
  textToCopy: resultToCopy,
  onOverview: announce,
};
