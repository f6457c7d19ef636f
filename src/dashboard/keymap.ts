import { isDismissible } from '../app/overview/concerns.ts';
import type { Preferences } from '../app/preferences/schema.ts';
import { isActive, pendingApproval } from '../runs/run.ts';
import { fixOf } from './panes/attention.ts';
import { isProcess } from './panes/processes.ts';
import { type Situation, selectedRun } from './situation.ts';
import type { PaneId } from './state.ts';

/** False when there is nothing to say. */
type Words = string | false;

export interface Binding {
  keys: readonly string[];
  /** The panes that it belongs to. Without any, it works anywhere. */
  panes?: readonly PaneId[];
  help: string;
  /** The word in the footer. One that has none, or gives none now, stays out of the footer. */
  label?: string | ((situation: Situation) => Words);
  /** The same on the command line. */
  command?: string;
  /** It changes something, and so is off in a read-only dashboard. */
  writes?: true;
  /** Only moves the cursor, and so is left out of the command list. */
  motion?: true;
  /** Why it cannot be done now. */
  unless?(situation: Situation): Words;
}

const CHATS = ['sessions'] as const;
const RUNS = ['subagents'] as const;
const ROUTINES = ['routines'] as const;
const WEBHOOK = ['webhook'] as const;
const CONCERNS = ['attention'] as const;

const noChat = ({ lists }: Situation): Words => !lists.sessions.selected && 'No chat is selected.';
const noRun = (situation: Situation): Words => !selectedRun(situation) && 'No sub-agent is selected.';
const noRoutine = ({ lists }: Situation): Words => !lists.routines.selected && 'No routine is selected.';

function notLive(situation: Situation): Words {
  const run = selectedRun(situation);
  return run ? !isActive(run) && 'This sub-agent is not running.' : noRun(situation);
}

function notAsking(situation: Situation): Words {
  const run = selectedRun(situation);
  return !(run && pendingApproval(run)) && 'No approval is waiting here.';
}

function resumeLabel(situation: Situation): string {
  const run = selectedRun(situation);
  return run && isActive(run) ? 'resume (follow)' : 'resume';
}

/** The one table behind input, footer, help, the command list and the key reference. Ids are what `keys` overrides. */
// biome-ignore format: one action to a line reads as the table that it is
const BINDINGS = {
  push: { keys: ['p'], panes: CHATS, label: 'push', help: 'Push a turn (Tab picks the role)', command: 'arka session push', writes: true },
  ask: { keys: ['a'], panes: CHATS, label: 'ask', help: 'Ask the agent in this chat', command: 'arka ask', writes: true },
  'new-chat': { keys: ['n'], panes: CHATS, label: 'new', help: 'Start a new chat', command: 'arka session new', writes: true },
  reset: { keys: ['r'], panes: CHATS, label: 'reset', help: 'Reset the chat', command: 'arka session reset', writes: true, unless: noChat },
  undo: { keys: ['u'], panes: CHATS, label: 'undo reset', help: 'Undo the last reset', command: 'arka session undo', writes: true, unless: (s): Words => noChat(s) || (!s.lists.sessions.selected?.canUndo && 'This chat has no reset to undo.') },
  context: { keys: ['c'], panes: CHATS, label: ({ ui }): Words => (ui.page === 'context' ? 'transcript' : 'context'), help: 'Show what the agent will see next', command: 'arka session context', unless: noChat },
  'delete-chat': { keys: ['d'], panes: CHATS, label: 'delete', help: 'Delete the chat', command: 'arka session delete', writes: true, unless: noChat },
  'previous-turn': { keys: ['['], panes: CHATS, help: 'Mark the turn before, to follow or copy', motion: true, unless: noChat },
  'next-turn': { keys: [']'], panes: CHATS, help: 'Mark the turn after', motion: true, unless: noChat },
  sort: { keys: ['o'], panes: CHATS, help: 'Sort chats by activity, name or turns' },

  approve: { keys: ['y'], panes: ['subagents', 'attention'], label: 'approve', help: 'Approve what the run wants to do', command: 'subagent approve', writes: true, unless: notAsking },
  deny: { keys: ['n'], panes: ['subagents', 'attention'], label: 'deny', help: 'Deny what the run wants to do', command: 'subagent deny', writes: true, unless: notAsking },
  resume: { keys: ['r'], panes: RUNS, label: resumeLabel, help: 'Resume: follow a live run, or carry on from an ended one', command: 'subagent resume', unless: noRun },
  cancel: { keys: ['x'], panes: RUNS, label: 'stop', help: 'Stop the run and all that it started', command: 'subagent cancel', writes: true, unless: notLive },
  extend: { keys: ['e'], panes: RUNS, label: 'extend', help: 'Give the run more time', command: 'subagent extend', writes: true, unless: notLive },
  send: { keys: ['m'], panes: RUNS, label: 'message', help: 'Message a running model', command: 'subagent send', writes: true, unless: (s): Words => notLive(s) || (!selectedRun(s)?.takes_messages && 'Only a model can be messaged; this run is a program.') },
  'run-chat': { keys: ['c'], panes: RUNS, label: 'chat', help: 'Go to the attached chat', unless: (s): Words => noRun(s) || (!selectedRun(s)?.session_channel && 'This sub-agent has no chat.') },
  'delete-run': { keys: ['d'], panes: RUNS, label: 'delete', help: 'Delete an ended run', command: 'subagent delete', writes: true, unless: (s): Words => noRun(s) || (!notLive(s) && 'Stop it before you delete it.') },
  prune: { keys: ['D'], panes: RUNS, help: 'Delete the runs that ended long ago', command: 'subagent prune', writes: true },

  'new-routine': { keys: ['n'], panes: ROUTINES, label: 'new', help: 'Add a routine', command: 'arka routines add', writes: true },
  'toggle-routine': { keys: ['space'], panes: ROUTINES, label: 'on/off', help: 'Turn the routine on or off', command: 'arka routines enable', writes: true, unless: noRoutine },
  'run-routine': { keys: ['r'], panes: ROUTINES, label: 'run now', help: 'Run the routine now', command: 'arka routines run', writes: true, unless: noRoutine },
  'toggle-scheduler': { keys: ['S'], panes: ROUTINES, label: ({ overview }): Words => `${overview.scheduler.state === 'running' ? 'stop' : 'start'} scheduler`, help: 'Start or stop the scheduler', command: 'arka routines serve', writes: true },
  'delete-routine': { keys: ['d'], panes: ROUTINES, label: 'delete', help: 'Delete the routine', command: 'arka routines remove', writes: true, unless: noRoutine },

  'toggle-webhook': { keys: ['S'], panes: WEBHOOK, label: ({ overview }): Words => (overview.webhook.state === 'running' ? 'stop' : 'start'), help: 'Start or stop the webhook', command: 'arka webhook serve', writes: true },
  'test-webhook': { keys: ['t'], panes: WEBHOOK, label: 'test', help: 'Send a test message', command: 'arka webhook test', writes: true, unless: ({ overview }): Words => overview.webhook.state !== 'running' && 'The webhook is not running.' },
  replay: { keys: ['r'], panes: WEBHOOK, label: 'replay', help: 'Replay a failed request', command: 'arka webhook replay', writes: true, unless: ({ lists }): Words => lists.webhook.selected?.outcome !== 'failed' && 'Only a failed request can be replayed.' },

  'stop-process': { keys: ['x'], panes: ['processes'], label: 'stop', help: 'Stop the process', writes: true, unless: ({ lists: { processes: { selected } } }): Words => (isProcess(selected) ? !selected.own && 'That process belongs to another user.' : 'No process is selected.') },

  fix: { keys: ['r'], panes: CONCERNS, label: ({ lists }): Words => fixOf(lists.attention.selected), help: 'Apply the fix', command: 'arka doctor --fix', writes: true, unless: ({ lists }): Words => !fixOf(lists.attention.selected) && 'There is no one-key fix here.' },
  dismiss: { keys: ['d'], panes: CONCERNS, label: 'dismiss', help: 'Dismiss the entry', writes: true, unless: ({ lists: { attention: { selected } } }): Words => (selected ? !isDismissible(selected) && 'This stays until it is dealt with.' : 'Nothing needs you.') },
  'dismiss-all': { keys: ['D'], panes: CONCERNS, label: 'dismiss all', help: 'Dismiss all that can be', writes: true, unless: ({ lists }): Words => !lists.attention.selected && 'Nothing needs you.' },

  spawn: { keys: ['s'], label: 'spawn', help: 'Spawn a sub-agent', command: 'subagent spawn', writes: true },
  open: { keys: ['enter'], label: ({ ui, link }): Words => ui.focus === 'list' && (link?.onEnter ? link.label : 'open'), help: 'Open the item, or go to what it leads to', motion: true },
  follow: { keys: ['f'], label: ({ link, ui }): Words => (link && !(link.onEnter && ui.focus === 'list') ? link.label : false), help: 'Follow the cause: request, turn, sub-agent, process', unless: ({ link }): Words => !link && 'Nothing leads on from here.' },
  back: { keys: ['escape'], label: ({ ui }): Words => (ui.focus === 'detail' || ui.page !== 'item' || ui.trail.length > 0 || ui.zoom || !!ui.filters[ui.pane]) && 'back', help: 'Go back', motion: true },
  filter: { keys: ['/'], label: ({ ui }): Words => (ui.pane === 'sessions' ? 'search' : 'filter'), help: 'Filter the pane; in Sessions, search all transcripts', command: 'arka session search' },
  palette: { keys: [':'], label: 'commands', help: 'List every action', motion: true },
  attention: { keys: ['!'], help: 'Show what needs you', command: 'arka doctor' },
  heartbeat: { keys: ['h'], label: 'heartbeat', help: 'Show the heartbeat', command: 'heartbeat status' },
  copy: { keys: ['Y'], help: 'Copy the result, or the marked or last turn', command: 'subagent resume' },
  zoom: { keys: ['z'], help: 'Zoom the list or the detail' },
  down: { keys: ['j', 'down'], help: 'Down', motion: true },
  up: { keys: ['k', 'up'], help: 'Up', motion: true },
  'page-down': { keys: ['pagedown', 'ctrl+d'], help: 'A page down', motion: true },
  'page-up': { keys: ['pageup', 'ctrl+u'], help: 'A page up', motion: true },
  first: { keys: ['g', 'home'], help: 'To the top', motion: true },
  last: { keys: ['G', 'end'], help: 'To the bottom, and follow', motion: true },
  'detail-down': { keys: ['J'], help: 'Scroll the detail down from the list', motion: true },
  'detail-up': { keys: ['K'], help: 'Scroll the detail up from the list', motion: true },
  'focus-detail': { keys: ['right'], help: 'Move to the detail', motion: true },
  'focus-list': { keys: ['left'], help: 'Move to the list', motion: true },
  'next-pane': { keys: ['tab'], help: 'Next pane', motion: true },
  'previous-pane': { keys: ['shift+tab'], help: 'Previous pane', motion: true },
  sessions: { keys: ['1'], help: 'Go to Sessions', command: 'arka session list' },
  subagents: { keys: ['2'], help: 'Go to Sub-agents', command: 'subagent list' },
  routines: { keys: ['3'], help: 'Go to Routines', command: 'arka routines list' },
  webhook: { keys: ['4'], help: 'Go to Webhook', command: 'arka webhook log' },
  processes: { keys: ['5'], help: 'Go to Processes', command: 'arka background processes' },
  theme: { keys: ['T'], help: 'Change the theme: auto, dark, light, mono' },
  notify: { keys: ['B'], help: 'Turn the bell and notifications on or off' },
  help: { keys: ['?'], label: 'help', help: 'Show the keys', command: 'arka --help' },
  quit: { keys: ['q', 'ctrl+c'], label: 'quit', help: 'Quit' },
} satisfies Record<string, Binding>;

export type ActionId = keyof typeof BINDINGS;
export type Action = Binding & { id: ActionId };

/** The actions in table order, with the user's keys in place of their own. */
export function keymapWith(overrides: Preferences['keys'] = {}): Action[] {
  const chosen = (id: string): string[] | undefined =>
    Object.hasOwn(overrides, id) ? [overrides[id] ?? []].flat() : undefined;
  const actions = Object.entries(BINDINGS).map(([id, binding]): Action => ({ ...binding, id: id as ActionId }));
  const meet = (a: Action, b: Action): boolean =>
    !a.panes || !b.panes || a.panes.some((pane) => b.panes?.includes(pane));
  // A key that the user has given to one action no longer belongs to any other that it could be mistaken for.
  const taken = (action: Action, key: string): boolean =>
    actions.some((other) => chosen(other.id)?.includes(key) && meet(action, other));
  const anyChosen = Object.keys(overrides).length > 0;
  return actions.map((action) => ({
    ...action,
    keys: chosen(action.id) ?? action.keys.filter((key) => !(anyChosen && taken(action, key))),
  }));
}

export function unknownActions(overrides: Preferences['keys']): string[] {
  return Object.keys(overrides).filter((id) => !Object.hasOwn(BINDINGS, id));
}

export function belongsIn(action: Action, pane: PaneId): boolean {
  return action.panes?.includes(pane) ?? true;
}

/** Why an action cannot be taken now, if it cannot. */
export function obstacle(action: Action, situation: Situation): string | undefined {
  if (action.writes && situation.readOnly) return 'This dashboard is read-only.';
  return action.unless?.(situation) || undefined;
}

const KEY_LABELS: Record<string, string> = {
  escape: 'esc',
  up: '↑',
  down: '↓',
  left: '←',
  right: '→',
  pageup: 'pgup',
  pagedown: 'pgdn',
};

export function keyLabel(name: string): string {
  return name.replace(/[a-z]{2,}$/, (word) => KEY_LABELS[word] ?? word);
}
