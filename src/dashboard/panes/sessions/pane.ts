import { listIn } from '../../list.ts';
import type { Page, PageLook } from '../../pages/page.ts';
import type { Pane, Reading } from '../../pane.ts';
import type { Selection } from '../../situation.ts';
import type { Store } from '../../store/store.ts';
import { contextPage, requestPrompt } from './context-page.ts';
import { SESSION_KEYS } from './keys.ts';
import { linkFromChat } from './link.ts';
import { chatList } from './list.ts';
import { markRead, showLinkedTurn, turnText } from './marks.ts';
import { transcriptPage } from './page.ts';
import { restartSearch, showSearchHit } from './search.ts';
import { announceWaiting } from './take-over.ts';
import { readTranscript, type Transcript } from './transcript.ts';
import { welcomePage } from './welcome-page.ts';

function page({ ui, lists }: Selection, look: PageLook, transcript: Transcript | undefined): Page | undefined {
  const { all, filter } = listIn(lists, chatList);
  if (!transcript) return all.length === 0 ? welcomePage(look) : undefined;
  const shown = ui.page === 'context' ? contextPage(transcript, look) : transcriptPage(transcript, ui.marked, look);
  return { ...shown, highlight: filter };
}

function read({ lists, overview }: Selection, reading: Reading): Transcript | undefined {
  const { selected } = listIn(lists, chatList);
  return selected && readTranscript(selected, overview, reading);
}

function onMoved(store: Store, by: number): void {
  showSearchHit(store);
  const { items, index } = listIn(store.scene.lists, chatList);
  const next = items[index + by];
  if (next && by !== 0) store.prefetch(next.file);
}

export const sessionsPane: Pane<Store> = {
  list: chatList,
  detail: { read, page },
  bindings: SESSION_KEYS,
  command: 'arka session list',
  link: linkFromChat,
  textToCopy: turnText,
  onShown(store): void {
    markRead(store);
    requestPrompt(store);
  },
  onMoved,
  onFiltered: restartSearch,
  onArrived: showLinkedTurn,
  onOverview(store, before, after): void {
    if (before.loading && !after.loading) restartSearch(store);
    announceWaiting(store, before, after);
  },
};
