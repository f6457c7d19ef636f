import type { Overview } from '../app/overview/overview.ts';
import { type Chat, chatIdentity, chatKey, chatOf } from '../chats/chat.ts';
import type { ListedSession, Turn } from '../chats/session.ts';
import { attachedChat, isActive, type Run } from '../runs/run.ts';
import { type Delivery, requestIdOf } from '../webhook/webhook.ts';
import { shortId } from './format.ts';
import { type Lists, PANES } from './lists.ts';
import { isProcess } from './panes/processes.ts';
import type { PaneId, UiState } from './state.ts';

/** Where the selected thing leads: to its cause, or to what it caused. */
export interface Link {
  label: string;
  pane: PaneId;
  key?: string;
  /** Picks the turn to show, when the link leads into a chat. */
  turn?(turn: Turn): boolean;
  /** Enter follows it from the list. Otherwise Enter opens the item. */
  onEnter?: boolean;
}

/** What decides which keys work. */
export interface Situation {
  overview: Overview;
  ui: UiState;
  lists: Lists;
  readOnly: boolean;
  link: Link | undefined;
}

type Selection = Pick<Situation, 'overview' | 'ui' | 'lists'>;

export function selectedRun({ ui, lists }: Selection): Run | undefined {
  if (ui.pane !== 'attention') return lists.subagents.selected;
  const concern = lists.attention.selected;
  return concern && 'run' in concern ? concern.run : undefined;
}

export function listedChat({ sessions }: Overview, chat: Chat): ListedSession | undefined {
  const [key, identity] = [chatKey(chat), chatIdentity(chat)];
  return sessions.find((session) => session.key.startsWith(key) && chatIdentity(session.chat) === identity);
}

const toRun = (id: string): Link => ({ label: `sub-agent ${shortId(id)}`, pane: 'subagents', key: id });

const toRequest = (delivery: Delivery): Link => ({
  label: 'request',
  pane: 'webhook',
  key: PANES.webhook.keyOf(delivery),
});

export function linkToChat(overview: Overview, run: Run): Link | undefined {
  const chat = attachedChat(run);
  const session = chat && listedChat(overview, chat);
  return session && { label: 'chat', pane: 'sessions', key: session.file, turn: (turn) => turn.run_id === run.id };
}

function fromTurn({ deliveries }: Overview, turn: Turn | undefined): Link | undefined {
  if (turn?.run_id) return toRun(turn.run_id);
  const delivery = turn?.request_id && deliveries.find((each) => requestIdOf(each) === turn.request_id);
  return delivery ? toRequest(delivery) : undefined;
}

function fromDelivery(overview: Overview, delivery: Delivery | undefined): Link | undefined {
  if (delivery?.channel === undefined || !['answered', 'silent', 'duplicate', 'failed'].includes(delivery.outcome))
    return undefined;
  const session = listedChat(overview, chatOf(delivery.channel, delivery.chat_id));
  const turn = ({ request_id, role }: Turn): boolean => role === 'user' && request_id === requestIdOf(delivery);
  return session && { label: 'its turn', pane: 'sessions', key: session.file, turn };
}

function fromProcess({ lists }: Selection): Link | undefined {
  const item = lists.processes.selected;
  if (!isProcess(item)) return undefined;
  if (item.runId) return toRun(item.runId);
  if (item.role === 'webhook') return { label: 'webhook', pane: 'webhook' };
  return item.role === 'scheduler' || item.role === 'routine' ? { label: 'routines', pane: 'routines' } : undefined;
}

function fromConcern({ lists }: Selection): Link | undefined {
  const concern = lists.attention.selected;
  if (!concern) return undefined;
  if ('run' in concern) return toRun(concern.run.id);
  if ('delivery' in concern) return toRequest(concern.delivery);
  if ('view' in concern) return { label: 'routine', pane: 'routines', key: concern.view.routine.id };
  if (concern.kind === 'webhook') return { label: 'webhook', pane: 'webhook' };
  return concern.kind === 'scheduler' ? { label: 'routines', pane: 'routines' } : undefined;
}

/** `turns` are those that could be meant: the marked one, or else those in view. The newest that leads anywhere wins. */
export function linkOf(selection: Selection, turns: Turn[]): Link | undefined {
  const { overview, ui, lists } = selection;
  const onEnter = (link: Link | undefined): Link | undefined => link && { ...link, onEnter: true };
  if (ui.page !== 'item') return undefined;
  switch (ui.pane) {
    case 'sessions':
      return fromTurn(
        overview,
        turns.findLast((turn) => fromTurn(overview, turn)),
      );
    case 'subagents': {
      const run = lists.subagents.selected;
      if (run?.pid !== undefined && isActive(run)) return { label: 'process', pane: 'processes', key: String(run.pid) };
      return run?.routine_id ? { label: 'routine', pane: 'routines', key: run.routine_id } : undefined;
    }
    case 'routines': {
      const id = lists.routines.selected?.last?.runId;
      return onEnter(id ? toRun(id) : undefined);
    }
    case 'webhook':
      return onEnter(fromDelivery(overview, lists.webhook.selected));
    case 'processes':
      return onEnter(fromProcess(selection));
    case 'attention':
      return onEnter(fromConcern(selection));
  }
}
