import type { Decision } from '../../../gates/approval.ts';
import { type Approval, pendingApproval, type Run } from '../../../runs/run.ts';
import { answerApproval } from '../../../runs/steer-subagent.ts';
import { confirm, openForm } from '../../actions/dialogs.ts';
import { revealDetail } from '../../actions/navigation.ts';
import { textField } from '../../input/form.ts';
import { FRESH_DETAIL } from '../../state.ts';
import type { Store } from '../../store/store.ts';
import { safeLine } from '../../text/format.ts';
import { currentRun, runChanged } from './actions.ts';
import { grantWords } from './request.ts';

/** Longer than the pause before a held key repeats. */
const REPEAT_MS = 600;

/** The last approval, so that a held or repeated key cannot also approve the next request unread. */
const lastApproval = new WeakMap<Store, { id: string; at: number }>();

const requestOf = (run: Run): Approval => pendingApproval(run) as Approval;

/** The decision is on the request that `run` had when the key was pressed. */
async function decide(store: Store, run: Run, decision: Decision, words: string): Promise<string> {
  store.update({ scroll: undefined, marked: undefined });
  await answerApproval(store.context, run.id, decision, requestOf(run).id);
  return runChanged(store, run, words);
}

/** Whether the user can have seen the request. If not, this scrolls to it and asks for the key again. */
function ensureSeen(store: Store, { id, grant }: Approval): boolean {
  const { rect, viewport } = store.scene.detail;
  // A command's start must be in view, or harmless last lines could hide a dangerous first one.
  const { top, keys } = viewport;
  const startShows = keys.includes('ask/0') && !(top.key === 'ask/0' && top.line > 0);
  const shows = grant === 'shell' ? startShows : keys.some((key) => key.startsWith('ask/'));
  const last = lastApproval.get(store);
  if (last && last.id !== id && Date.now() - last.at < REPEAT_MS) {
    last.at = Date.now();
    store.tell('This is another request. Read it, then press the key again.', 'info');
    return false;
  }
  if (!(rect && shows)) {
    store.update({ ...FRESH_DETAIL, scroll: { key: 'ask/0', line: 0 } });
    revealDetail(store);
    store.tell('This is what it asks. Press the key again to approve.', 'info');
    return false;
  }
  lastApproval.set(store, { id, at: Date.now() });
  return true;
}

export function approve(store: Store): void {
  const run = currentRun(store);
  if (ensureSeen(store, requestOf(run))) store.perform(() => decide(store, run, { approved: true }, 'may go ahead'));
}

export function approveAlways(store: Store): void {
  const run = currentRun(store);
  if (!ensureSeen(store, requestOf(run))) return;
  const covered = grantWords(requestOf(run).always as string);
  const agree = (): Promise<string> =>
    decide(store, run, { approved: true, always: true }, `will not ask again for ${covered}`);
  // The end of the page says what "always" covers. If that is out of view, a confirmation says it.
  if (store.scene.detail.viewport.atEnd) store.perform(agree);
  else confirm(store, `Approve this, and for the rest of the run ${covered}?`, agree);
}

export function deny(store: Store): void {
  const run = currentRun(store);
  store.perform(() => decide(store, run, { approved: false }, 'was told no'));
}

export function denyWithReason(store: Store): void {
  const run = currentRun(store);
  openForm(store, {
    name: 'reason',
    title: `Deny: ${safeLine(requestOf(run).summary)}`,
    verb: 'deny',
    fields: { reason: textField('Why, or what to do instead') },
    submit: ({ reason }) =>
      decide(store, run, { approved: false, reason }, `was told no${reason.trim() && ', and why'}`),
  });
}
