import { selectedIn } from '../../list.ts';
import type { Page, PageLook } from '../../pages/page.ts';
import type { Pane } from '../../pane.ts';
import { type Link, onEnter, type Selection } from '../../situation.ts';
import type { Store } from '../../store/store.ts';
import { toRun } from '../subagents/list.ts';
import { PROCESS_KEYS } from './keys.ts';
import { isProcess, processList } from './list.ts';
import { processPage } from './page.ts';

function fromProcess(selection: Selection): Link | undefined {
  const item = selectedIn(selection, processList);
  if (!isProcess(item) || item.otherHome) return undefined;
  if (item.runId) return toRun(item.runId);
  if (item.role === 'webhook' || item.role === 'bridge') return { label: 'webhook', pane: 'webhook' };
  return item.role === 'scheduler' || item.role === 'routine' ? { label: 'routines', pane: 'routines' } : undefined;
}

function page(selection: Selection, look: PageLook): Page | undefined {
  const item = selectedIn(selection, processList);
  return item && processPage(item, look);
}

export const processesPane: Pane<Store> = {
  list: processList,
  detail: { page },
  bindings: PROCESS_KEYS,
  command: 'arka background processes',
  link: (selection) => onEnter(fromProcess(selection)),
};
