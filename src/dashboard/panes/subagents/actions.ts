import { dollars, parseBudget } from '../../../agents/usage/money.ts';
import { plural } from '../../../base/text.ts';
import { clockSpan, parseDuration, roughSpan } from '../../../base/time.ts';
import { cancelSubagent } from '../../../runs/cancel-subagent.ts';
import { deleteSubagent, pruneSubagents } from '../../../runs/delete-subagent.ts';
import { raiseBudget } from '../../../runs/raise-budget.ts';
import { resumeSubagent } from '../../../runs/resume-subagent.ts';
import { attachedChat, isActive, type Run, secondsLeft } from '../../../runs/run.ts';
import { extendSubagent, sendToSubagent } from '../../../runs/steer-subagent.ts';
import { confirm, confirmForSelected, openForm } from '../../actions/dialogs.ts';
import { goTo } from '../../actions/navigation.ts';
import { lineField, textField } from '../../input/form.ts';
import { FRESH_DETAIL } from '../../state.ts';
import type { Store } from '../../store/store.ts';
import { excerpt, shortId } from '../../text/format.ts';
import { toChat } from '../sessions/list.ts';
import { selectedRun } from './selected-run.ts';

export const currentRun = (store: Store): Run => selectedRun(store.scene) as Run;

export const runName = (run: Run): string => `${shortId(run.id)} ("${excerpt(run.task, 60)}")`;

/** Rereads a run that an operation has just changed, and returns the notice for it. */
export function runChanged(store: Store, { id }: Run, words: string): string {
  store.live.refresh({ runId: id });
  return `Sub-agent ${shortId(id)} ${words}`;
}

/** `runChanged` for a run that has been started or resumed, and may have been queued instead. */
export function startedWords(store: Store, run: Run, words: string): string {
  return runChanged(store, run, run.phase === 'queued' ? 'is queued' : words);
}

export async function continueRun(store: Store, run: Run, message?: string): Promise<string> {
  const resumed = await resumeSubagent(store.context, run.id, { message, asker: 'person', queue: true });
  return startedWords(store, resumed, 'resumed');
}

export function resume(store: Store): void {
  const run = currentRun(store);
  store.update({ ...FRESH_DETAIL, focus: 'detail' });
  if (isActive(run)) return;
  const canPickUp = run.status === 'failed';
  openForm(store, {
    name: 'task',
    title: `Resume ${shortId(run.id)}`,
    verb: canPickUp ? 'continue' : 'follow up',
    fields: { text: textField(canPickUp ? 'Enter picks up where it stopped' : 'A follow-up; it keeps its history') },
    submit: async ({ text }) => {
      if (text.trim()) return continueRun(store, run, text);
      return canPickUp ? continueRun(store, run) : 'Left as it is';
    },
  });
}

export async function extendRun(store: Store, run: Run, seconds?: number): Promise<string> {
  const extended = await extendSubagent(store.context, run.id, seconds);
  const left = secondsLeft(extended, store.context.now()) ?? extended.attempt.timeout ?? 0;
  return runChanged(store, run, `has ${clockSpan(left)} left`);
}

export function extend(store: Store): void {
  const run = currentRun(store);
  openForm(store, {
    name: 'time',
    title: `More time for ${shortId(run.id)}`,
    verb: 'extend',
    fields: { time: lineField(`${roughSpan(store.context.settings.subagents.timeout)}, or another such as 90s or 1h`) },
    submit: async ({ time }) => extendRun(store, run, time.trim() ? parseDuration(time, 's') : undefined),
  });
}

export function giveMore(store: Store, run: Run): void {
  openForm(store, {
    name: 'budget',
    title: `More money for ${shortId(run.id)}`,
    verb: 'give it',
    fields: { amount: lineField('US dollars, such as 0.50') },
    submit: async ({ amount }) => {
      const { budget = 0 } = await raiseBudget(store.context, run.id, parseBudget(amount));
      return runChanged(store, run, `has a budget of ${dollars(budget)}`);
    },
  });
}

export function send(store: Store): void {
  const run = currentRun(store);
  openForm(store, {
    name: 'task',
    title: `Message ${shortId(run.id)}`,
    verb: 'send',
    fields: { text: textField('It reads this before its next step') },
    submit: async ({ text }) =>
      runChanged(store, await sendToSubagent(store.context, run.id, text), 'has your message'),
  });
}

export function cancel(store: Store): void {
  const run = currentRun(store);
  confirmForSelected(store, `Stop sub-agent ${runName(run)}? Its output so far is kept.`, async () =>
    runChanged(store, await cancelSubagent(store.context, run.id), 'stopped'),
  );
}

export function deleteRun(store: Store): void {
  const run = currentRun(store);
  confirmForSelected(store, `Delete sub-agent ${runName(run)} and its result? This cannot be undone.`, async () => {
    await deleteSubagent(store.context, run.id);
    return runChanged(store, run, 'deleted');
  });
}

export function prune(store: Store): void {
  openForm(store, {
    name: 'age',
    title: 'Delete the runs older than',
    verb: 'count them',
    fields: { age: lineField('Such as 12h or 30d') },
    submit: async ({ age }) => {
      const seconds = parseDuration(age);
      const many = (await pruneSubagents(store.context, seconds, true)).length;
      const agree = async (): Promise<string> =>
        `Deleted ${plural((await pruneSubagents(store.context, seconds)).length, 'sub-agent')}`;
      if (many > 0)
        confirm(store, `Delete ${plural(many, 'sub-agent')} that ended over ${age} ago? This cannot be undone.`, agree);
      return `${plural(many, 'sub-agent')} ended that long ago`;
    },
  });
}

export function goToChat(store: Store): void {
  const run = currentRun(store);
  const chat = attachedChat(run);
  const link = chat && toChat(store.scene.overview, chat);
  // A run that has ended leads to the turn with its result.
  if (link) goTo(store, isActive(run) ? link : { ...link, turn: (turn) => turn.run_id === run.id });
  else store.tell('Its chat has no turns yet.', 'info');
}
