import type { Action } from '../keymap.ts';
import { PANES } from '../lists.ts';
import type { Situation } from '../situation.ts';
import { contextPage } from './context.ts';
import { concernPage, helpPage, welcomePage } from './guides.ts';
import { heartbeatPage } from './heartbeat.ts';
import { type Page, type PageLook, plainPage, type Sources } from './page.ts';
import { runPage } from './run.ts';
import { processPage, routinePage, webhookPage } from './services.ts';
import { transcriptPage } from './transcript.ts';

function itemPage(
  { ui, lists }: Pick<Situation, 'ui' | 'lists'>,
  { session, log }: Sources,
  look: PageLook,
): Page | undefined {
  switch (ui.pane) {
    case 'sessions':
      if (session) return ui.page === 'context' ? contextPage(session, look) : transcriptPage(session, ui.marked, look);
      return lists.sessions.all.length === 0 ? welcomePage(look) : undefined;
    case 'subagents':
      return lists.subagents.selected && runPage(lists.subagents.selected, log, look);
    case 'routines':
      return lists.routines.selected && routinePage(lists.routines.selected, look);
    case 'webhook':
      return webhookPage(lists.webhook.selected, look);
    case 'processes':
      return lists.processes.selected && processPage(lists.processes.selected, look);
    case 'attention': {
      const concern = lists.attention.selected;
      if (concern && 'run' in concern) return runPage(concern.run, log, look);
      if (concern && 'delivery' in concern) return webhookPage(concern.delivery, look, 'fix');
      return concern && ('view' in concern ? routinePage(concern.view, look) : concernPage(concern, look));
    }
  }
}

export function choosePage(
  selection: Pick<Situation, 'ui' | 'lists'>,
  keymap: Action[],
  sources: Sources,
  look: PageLook,
): Page {
  const { ui, lists } = selection;
  if (ui.page === 'help') return helpPage(keymap, ui.pane, look);
  if (ui.page === 'heartbeat') return heartbeatPage(look);
  const pane = PANES[ui.pane];
  const nothing = (): string[] =>
    lists[ui.pane].all.length > 0 ? ['Nothing is selected.'] : pane.empty(look).slice(1);
  return itemPage(selection, sources, look) ?? plainPage('Detail', look.width, nothing());
}
