import { firstChars, plural } from '../../base/text.ts';
import { clockSpan, parseDuration, roughSpan } from '../../base/time.ts';
import { cancelSubagent } from '../../runs/cancel-subagent.ts';
import { deleteSubagent, pruneSubagents } from '../../runs/delete-subagent.ts';
import { resumeSubagent } from '../../runs/resume-subagent.ts';
import { isActive, pendingApproval, type Run, secondsLeft } from '../../runs/run.ts';
import { spawnSubagent } from '../../runs/spawn-subagent.ts';
import { answerApproval, extendSubagent, sendToSubagent } from '../../runs/steer-subagent.ts';
import { chatLabel, safeLine, shortId } from '../format.ts';
import { linkToChat, selectedRun } from '../situation.ts';
import { FRESH_DETAIL } from '../state.ts';
import type { Store } from '../store/store.ts';
import { ask, askAboutSelected, type Handlers, lineField, openForm, textField } from './dialogs.ts';
import { goTo, select } from './navigation.ts';

/** Longer than the pause before a held key repeats. */
const REPEAT_MS = 600;

const current = (store: Store): Run => selectedRun(store.scene) as Run;

const runName = (run: Run): string => `${shortId(run.id)} ("${firstChars(safeLine(run.task), 60)}")`;

/** Takes in a run that an operation has just changed, and gives the words for it. */
function changed(store: Store, { id }: Run, words: string): string {
  store.live.refresh({ runId: id });
  return `Sub-agent ${shortId(id)} ${words}`;
}

function spawn(store: Store): void {
  const { pane } = store.ui;
  const session = pane === 'sessions' ? store.scene.lists.sessions.selected : undefined;
  // A result in a bot's chat is there for its next stranger to ask about, so only the person's own start attached.
  const choice = session && {
    label: 'Chat',
    options: [`attach ${chatLabel(session)}`, 'none'],
    index: session.chat.channel === 'cli' ? 0 : 1,
  };
  openForm(store, {
    name: 'task',
    title: 'Spawn a sub-agent',
    verb: 'spawn',
    fields: [textField('Its task')],
    choice,
    submit: async ([task = ''], option) => {
      const run = await spawnSubagent(store.context, { task, chat: option === 0 ? session?.chat : undefined });
      const words = changed(store, run, 'started');
      // Unless the person has moved on meanwhile, the run is shown.
      if (store.ui.dialog || store.ui.pane !== pane || pane === 'subagents') select(store, 'subagents', run.id);
      else goTo(store, { label: 'sub-agent', pane: 'subagents', key: run.id });
      return words;
    },
  });
}

export async function continueRun(store: Store, run: Run, message?: string): Promise<string> {
  return changed(store, await resumeSubagent(store.context, run.id, { message }), 'resumed');
}

function resume(store: Store): void {
  const run = current(store);
  store.update({ ...FRESH_DETAIL, focus: 'detail' });
  if (isActive(run) || store.options.readOnly) return;
  const canPickUp = run.status === 'failed';
  openForm(store, {
    name: 'task',
    title: `Resume ${shortId(run.id)}`,
    verb: canPickUp ? 'continue' : 'follow up',
    fields: [textField(canPickUp ? 'Enter picks up where it stopped' : 'A follow-up; it keeps its history')],
    submit: async ([text = '']) =>
      text.trim() || canPickUp ? continueRun(store, run, text.trim() ? text : undefined) : 'Left as it is',
  });
}

export async function extendRun(store: Store, run: Run, seconds?: number): Promise<string> {
  const extended = await extendSubagent(store.context, run.id, seconds);
  return changed(store, run, `has ${clockSpan(secondsLeft(extended, store.context.now()) ?? 0)} left`);
}

function extend(store: Store): void {
  const run = current(store);
  openForm(store, {
    name: 'time',
    title: `More time for ${shortId(run.id)}`,
    verb: 'extend',
    fields: [lineField(`${roughSpan(store.context.settings.subagents.timeout)}, or another such as 90s or 1h`)],
    submit: async ([time = '']) => extendRun(store, run, time.trim() ? parseDuration(time, 's') : undefined),
  });
}

function send(store: Store): void {
  const run = current(store);
  openForm(store, {
    name: 'task',
    title: `Message ${shortId(run.id)}`,
    verb: 'send',
    fields: [textField('It reads this before its next step')],
    submit: async ([text = '']) =>
      changed(store, await sendToSubagent(store.context, run.id, text), 'has your message'),
  });
}

function answer(store: Store, approved: boolean): void {
  const run = current(store);
  const { detail } = store.scene;
  // A command is approved only with its start in view: harmless last lines must not stand for the whole of it.
  const { top, keys } = detail.viewport;
  const startShows = keys.includes('ask/0') && !(top.key === 'ask/0' && top.line > 0);
  const shows = pendingApproval(run)?.grant === 'shell' ? startShows : keys.some((key) => key.startsWith('ask/'));
  const [last, id] = [store.lastApproval, pendingApproval(run)?.id];
  if (approved && last && last.id !== id && Date.now() - last.at < REPEAT_MS) {
    last.at = Date.now();
    store.tell('This is another request. Read it, then press the key again.', 'info');
    return;
  }
  if (approved && !(detail.rect && shows)) {
    store.update({ ...FRESH_DETAIL, scroll: { key: 'ask/0', line: 0 }, ...(!detail.rect && { focus: 'detail' }) });
    store.tell('This is what it asks. Press the key again to approve.', 'info');
    return;
  }
  if (approved) store.lastApproval = { id, at: Date.now() };
  store.update({ scroll: undefined });
  store.perform(async () => {
    await answerApproval(store.context, run.id, approved, id);
    return changed(store, run, approved ? 'may go ahead' : 'was told no');
  });
}

function cancel(store: Store): void {
  const run = current(store);
  askAboutSelected(store, `Stop sub-agent ${runName(run)}? Its output so far is kept.`, async () =>
    changed(store, await cancelSubagent(store.context, run.id), 'stopped'),
  );
}

function deleteRun(store: Store): void {
  const run = current(store);
  askAboutSelected(store, `Delete sub-agent ${runName(run)} and its result? This cannot be undone.`, async () => {
    await deleteSubagent(store.context, run.id);
    return changed(store, run, 'deleted');
  });
}

function prune(store: Store): void {
  openForm(store, {
    name: 'age',
    title: 'Delete the runs older than',
    verb: 'count them',
    fields: [lineField('Such as 12h or 30d')],
    submit: async ([age = '']) => {
      const seconds = parseDuration(age);
      const many = (await pruneSubagents(store.context, seconds, true)).length;
      const agree = async (): Promise<string> =>
        `Deleted ${plural((await pruneSubagents(store.context, seconds)).length, 'sub-agent')}`;
      if (many > 0)
        ask(store, `Delete ${plural(many, 'sub-agent')} that ended over ${age} ago? This cannot be undone.`, agree);
      return `${plural(many, 'sub-agent')} ended that long ago`;
    },
  });
}

function toChat(store: Store): void {
  const link = linkToChat(store.scene.overview, current(store));
  if (link) goTo(store, isActive(current(store)) ? { ...link, turn: undefined } : link);
  else store.tell('Its chat has no turns yet.', 'info');
}

export const SUBAGENT_ACTIONS = {
  spawn,
  resume,
  cancel,
  extend,
  send,
  approve: (store): void => answer(store, true),
  deny: (store): void => answer(store, false),
  'run-chat': toChat,
  'delete-run': deleteRun,
  prune,
} satisfies Handlers;
