import { type Concern, concernsOf } from '../app/overview/concerns.ts';
import type { Overview } from '../app/overview/overview.ts';
import type { Marks, Preferences } from '../app/preferences/schema.ts';
import { fingerprint, searchPattern } from '../base/text.ts';
import type { ListedSession } from '../chats/session.ts';
import type { RoutineView } from '../routines/routine.ts';
import { isActive, type Run } from '../runs/run.ts';
import type { Delivery } from '../webhook/webhook.ts';
import { attentionPane } from './panes/attention.ts';
import type { Pane } from './panes/pane.ts';
import { type ProcessItem, processesPane, processItems } from './panes/processes.ts';
import { routinesPane } from './panes/routines.ts';
import { sessionsPane, sortedSessions } from './panes/sessions.ts';
import { subagentsPane } from './panes/subagents.ts';
import { webhookPane } from './panes/webhook.ts';
import type { PaneId, UiState } from './state.ts';

export interface ItemOf {
  sessions: ListedSession;
  subagents: Run;
  routines: RoutineView;
  webhook: Delivery;
  processes: ProcessItem;
  attention: Concern;
}

export const PANES: { [Id in PaneId]: Pane<ItemOf[Id]> } = {
  sessions: sessionsPane,
  subagents: subagentsPane,
  routines: routinesPane,
  webhook: webhookPane,
  processes: processesPane,
  attention: attentionPane,
};

export interface List<Item> {
  /** Before the filter. */
  all: readonly Item[];
  items: readonly Item[];
  index: number;
  selected: Item | undefined;
  selectedKey: string | undefined;
  /** What `all` and `items` were worked out from, so that they are worked out again only when that changes. */
  sources: readonly unknown[];
  filter: string;
  found: unknown;
}

export type Lists = { [Id in PaneId]: List<ItemOf[Id]> };

/** A first dashboard does not open on failures from long before it. */
const FAILURES_LOOK_BACK = 7 * 86_400;

interface ListInputs {
  overview: Overview;
  ui: UiState;
  marks: Marks;
  sort: Preferences['sort'];
  now: number;
}

function openConcerns({ overview, marks, now }: ListInputs): Concern[] {
  const anyDismissed = Object.keys(marks.dismissed).length > 0;
  const concerns = concernsOf(overview, now, marks.since - FAILURES_LOOK_BACK);
  return anyDismissed ? concerns.filter(({ id }) => !(fingerprint(id) in marks.dismissed)) : concerns;
}

export function listsOf(inputs: ListInputs, previous: Lists | undefined): Lists {
  const { overview, ui, marks, sort, now } = inputs;

  function list<Id extends PaneId>(id: Id, sources: unknown[], gather: () => readonly ItemOf[Id][]): List<ItemOf[Id]> {
    const pane = PANES[id];
    const before = previous?.[id] as List<ItemOf[Id]> | undefined;
    const all = before?.sources.every((source, index) => source === sources[index]) ? before.all : gather();
    const filter = ui.filters[id]?.trim() ?? '';
    const found = id === 'sessions' ? ui.found : undefined;
    let items = all;
    if (before?.all === all && before.filter === filter && before.found === found) items = before.items;
    else if (filter) {
      const pattern = searchPattern(filter);
      items = all.filter((item) => found?.has(pane.keyOf(item)) || pattern.test(pane.textOf(item)));
    }
    const wanted = ui.selected[id];
    const at = wanted === undefined ? 0 : items.findIndex((item) => pane.keyOf(item) === wanted);
    // When the selected item is gone, the one that took its row is selected.
    const index = Math.max(0, at >= 0 ? at : Math.min(before?.index ?? 0, items.length - 1));
    const selected = items[index];
    return { all, items, index, selected, selectedKey: selected && pane.keyOf(selected), sources, filter, found };
  }

  const { sessions, runs, routines, deliveries, processes, mcpServers } = overview;
  const troubles = [
    runs,
    routines,
    deliveries,
    overview.damaged,
    overview.webhook,
    overview.scheduler,
    overview.strandedCache,
    overview.fault,
  ];
  return {
    sessions: list('sessions', [sessions, sort], () => sortedSessions(sessions, sort)),
    subagents: list('subagents', [runs], () => [...runs.filter(isActive), ...runs.filter((run) => !isActive(run))]),
    routines: list('routines', [routines], () => routines),
    webhook: list('webhook', [deliveries], () => deliveries),
    processes: list('processes', [processes, mcpServers], () => processItems(overview)),
    attention: list('attention', [...troubles, marks.dismissed, Math.floor(now)], () => openConcerns(inputs)),
  };
}
