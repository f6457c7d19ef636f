import { Refusal } from '../../../../base/refusal.ts';
import { firstChars, plural } from '../../../../base/text.ts';
import type { Apply } from '../../../../runs/isolation/apply-changes.ts';
import { type Changes, changesLabel, type Run } from '../../../../runs/run.ts';
import { confirm, openForm } from '../../../actions/dialogs.ts';
import { back, togglePage } from '../../../actions/navigation.ts';
import { keyOfBinding } from '../../../binding.ts';
import { lineField, textField } from '../../../input/form.ts';
import type { Store } from '../../../store/store.ts';
import { shortId } from '../../../text/format.ts';
import { continueRun, currentRun, runChanged, runName, startedWords } from '../actions.ts';
import { projectOf } from '../run-words.ts';
import { REVIEW } from '../selected-run.ts';
import { fileKey } from './page.ts';
import { Review } from './review.ts';

const MOST_NAMED = 8;
const BRANCH_CHARS = 40;

export function toggleReview(store: Store): void {
  const marked = store.ui.page === REVIEW ? undefined : currentRun(store).id;
  togglePage(store, REVIEW);
  if (marked) store.update({ marked });
}

/** The changes that are on screen, if any are. */
const reviewed = ({ scene: { source } }: Store): Review['changes'] =>
  source instanceof Review ? source.changes : undefined;

export function toFile(store: Store, by: 1 | -1): void {
  const { key, line } = store.scene.detail.viewport.top;
  const at = Number(/^file (\d+)/.exec(key)?.[1] ?? -1);
  const isAtHeading = key === fileKey(at) && line === 0;
  const next = Math.min((reviewed(store)?.files.length ?? 0) - 1, by < 0 && !isAtHeading ? at : at + by);
  store.update({ scroll: next < 0 ? undefined : { key: fileKey(next), line: 0 } });
}

/** Leaves the review once it is dealt with, so that the next run is at hand. */
function done(store: Store, { id }: Run, words: string): string {
  if (store.ui.page === REVIEW && store.ui.marked === id) back(store);
  return words;
}

function sizeOf(run: Run): string {
  const changes = run.changes as Changes;
  return `${changesLabel(changes)} in ${plural(changes.files, 'file')}`;
}

function conflictRefusal(store: Store, files: string[]): Refusal {
  const keyOf = (id: string): string => keyOfBinding(store.keymap, id);
  const more = files.length > MOST_NAMED ? ` and ${files.length - MOST_NAMED} more` : '';
  return new Refusal(
    'conflict',
    `Its changes conflict with yours in ${files.slice(0, MOST_NAMED).join(', ')}${more}. Nothing was changed.`,
    `${keyOf('redo')} has it redo its work on today's files. ${keyOf('branch')} puts the work on a branch.`,
  );
}

async function applyRun(store: Store, run: Run, how: Apply): Promise<string> {
  const { ApplyConflict, applyChanges } = await import('../../../../runs/isolation/apply-changes.ts');
  const applied = await applyChanges(store.context, run.id, how).catch((error) => {
    throw error instanceof ApplyConflict ? conflictRefusal(store, error.files) : error;
  });
  const where = how.branch === undefined ? `is applied to ${projectOf(run)}` : `is on the branch ${how.branch}`;
  const { leftOutNote } = await import('../../../../runs/isolation/copy/left-out.ts');
  const hasLeftOut = how.branch === undefined && leftOutNote(store.context, run.id);
  const words = hasLeftOut
    ? `is applied. ${keyOfBinding(store.keymap, 'review')} finds what was left out`
    : `${where}: ${sizeOf(applied)}`;
  return done(store, run, runChanged(store, run, words));
}

/** From the review it needs no confirmation, and is refused if the changes are no longer those on screen. */
export function apply(store: Store): void {
  const run = currentRun(store);
  const seen = reviewed(store);
  const work = (): Promise<string> => applyRun(store, run, { version: seen?.version });
  if (seen) store.perform(work);
  else confirm(store, `Apply ${sizeOf(run)} from sub-agent ${runName(run)} to your files in ${projectOf(run)}?`, work);
}

export function branch(store: Store): void {
  const run = currentRun(store);
  const seen = reviewed(store);
  const words = firstChars(run.task, BRANCH_CHARS)
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu);
  const usual = `${words?.slice(0, 4).join('-') ?? 'sub-agent'}-${shortId(run.id)}`;
  openForm(store, {
    name: 'branch',
    title: `Put ${shortId(run.id)} on a new branch`,
    verb: 'commit',
    fields: { name: lineField(usual) },
    submit: ({ name }) => applyRun(store, run, { branch: name.trim() || usual, version: seen?.version }),
  });
}

export function discard(store: Store): void {
  const run = currentRun(store);
  const what = run.isolation ? 'Discard' : 'Take back from your files';
  confirm(store, `${what} ${sizeOf(run)} of sub-agent ${runName(run)}? This cannot be undone.`, async () => {
    const { discardChanges } = await import('../../../../runs/isolation/discard-changes.ts');
    await discardChanges(store.context, run.id);
    return done(store, run, runChanged(store, run, 'has its changes discarded'));
  });
}

export function redo(store: Store): void {
  const run = currentRun(store);
  store.perform(async () => {
    const { redoRun } = await import('../../../../runs/isolation/redo-run.ts');
    const redone = await redoRun(store.context, run.id, { asker: 'person', queue: true });
    return done(store, run, startedWords(store, redone, "is redoing its work on today's files"));
  });
}

export function sendBack(store: Store): void {
  const run = currentRun(store);
  openForm(store, {
    name: 'task',
    title: `Send ${shortId(run.id)} back`,
    verb: 'send back',
    fields: { comment: textField('What to change; it keeps its work') },
    submit: async ({ comment }) => done(store, run, await continueRun(store, run, comment)),
  });
}
