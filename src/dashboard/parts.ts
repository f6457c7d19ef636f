import { MOVING_KEYS, PROGRAM_KEYS } from './actions/keys.ts';
import { focusPane } from './actions/navigation.ts';
import type { Binding, BindingTable } from './binding.ts';
import { heartbeatPage } from './pages/heartbeat.ts';
import { helpPage } from './pages/help.ts';
import { usagePage } from './pages/usage.ts';
import type { FullPage, Pane, Parts } from './pane.ts';
import { attentionPane } from './panes/attention/pane.ts';
import { processesPane } from './panes/processes/pane.ts';
import { routinesPane } from './panes/routines/pane.ts';
import { sessionsPane } from './panes/sessions/pane.ts';
import { subagentsPane } from './panes/subagents/pane.ts';
import { reviewPage } from './panes/subagents/review/keys.ts';
import { webhookPane } from './panes/webhook/pane.ts';
import type { Store } from './store/store.ts';

/** In the order of their numbers. A new pane is a folder in `panes`, and an entry here. */
export const PANES: Pane<Store>[] = [
  sessionsPane,
  subagentsPane,
  routinesPane,
  webhookPane,
  processesPane,
  attentionPane,
];

const PAGES: FullPage<Store>[] = [helpPage, heartbeatPage, reviewPage, usagePage];

function rowsOf(table: BindingTable<Store> = {}): Binding<Store>[] {
  return Object.entries(table).map(([id, row]) => ({ ...row, id }));
}

function ofPane({ list, bindings }: Pane<Store>): Binding<Store>[] {
  return rowsOf(bindings).map((row) =>
    row.anywhere ? row : { ...row, panes: [list.id, ...(row.alsoIn ?? [])], scope: list.title },
  );
}

function toPane({ list: { id, title }, command }: Pane<Store>, index: number): Binding<Store> {
  return { id, keys: [String(index + 1)], help: `Go to ${title}`, command, run: (store): void => focusPane(store, id) };
}

const ofPanes = PANES.flatMap(ofPane);

/** The one table behind input, footer, help, the command list and the key reference. */
export const BINDINGS: Binding<Store>[] = [
  ...ofPanes.filter(({ panes }) => panes),
  ...PAGES.flatMap(({ id, title, bindings }) => rowsOf(bindings).map((row) => ({ ...row, page: id, scope: title }))),
  ...ofPanes.filter(({ panes }) => !panes),
  ...rowsOf(MOVING_KEYS),
  ...PANES.filter(({ list }) => !list.aside).map(toPane),
  ...rowsOf(PROGRAM_KEYS),
];

export const PARTS: Parts<Store> = { panes: PANES, pages: PAGES, bindings: BINDINGS };
