import { listIn, selectedIn } from '../../list.ts';
import type { Pane, Reading } from '../../pane.ts';
import { type Link, onEnter, type Selection } from '../../situation.ts';
import type { Store } from '../../store/store.ts';
import { toRun } from '../subagents/list.ts';
import { readLog, resultToCopy } from '../subagents/selected-run.ts';
import { toRequest } from '../webhook/list.ts';
import { linkToChatOf, readPausedChat } from './chats.ts';
import { CONCERN_KEYS } from './keys.ts';
import { concernList } from './list.ts';
import { concernPage } from './page.ts';

function fromConcern({ lists, overview }: Selection): Link | undefined {
  const concern = listIn(lists, concernList).selected;
  if (!concern) return undefined;
  if ('run' in concern) return toRun(concern.run.id);
  if ('delivery' in concern) return toRequest(concern.delivery);
  if ('view' in concern) return { label: 'routine', pane: 'routines', key: concern.view.routine.id };
  if (concern.kind === 'webhook') return { label: 'webhook', pane: 'webhook' };
  return concern.kind === 'scheduler' ? { label: 'routines', pane: 'routines' } : linkToChatOf(overview, concern);
}

function read(selection: Selection, reading: Reading): unknown {
  const concern = selectedIn(selection, concernList);
  return concern?.kind === 'paused'
    ? readPausedChat(selection.overview, concern, reading)
    : readLog(selection, reading);
}

export const attentionPane: Pane<Store> = {
  list: concernList,
  detail: { read, page: concernPage },
  bindings: CONCERN_KEYS,
  link: (selection) => onEnter(fromConcern(selection)),
  textToCopy: resultToCopy,
};
