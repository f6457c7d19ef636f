import type { Decision } from '../../../gates/approval.ts';
import { type Approval, pendingApproval, type Run } from '../../../runs/run.ts';
import { answerApproval } from '../../../runs/steer-subagent.ts';
import { confirm, openForm } from '../../actions/dialogs.ts';
import { textField } from '../../input/form.ts';
import { FRESH_DETAIL } from '../../state.ts';
import type { Store } from '../../store/store.ts';
import { safeLine } from '../../text/format.ts';
import { currentRun, runChanged } from './actions.ts';
import { grantWords } from './request.ts';

/** Longer than the pause before a held key repeats. */
const REPEAT_MS = 600;

/** The last press of an approve key, which must not run on into a request that nobody has read. */
const lastApproval = new WeakMap<Store, { id: string; at: number }>();

const requestOf = (run: Run): Approval => pendingApproval(run) as Approval;

/** The decision is on the request that `run` had when the key was pressed. */
async function decide(store: Store, run: Run, decision: Decision, words: string): Promise<string> {
  store.update({ scroll: undefined, marked: undefined });
  await answerApproval(store.context, run.id, decision, requestOf(run).id);
  return runChanged(store, run, words);
}

/** Whether the person can have read the request. If not, it is put before them. */
function ensureSeen(store: Store, { id, grant }: Approval): boolean {
  const { rect, viewport } = store.scene.detail;
  // A command is approved only with its start in view: harmless last lines must not stand for the whole of it.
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
    store.update({ ...FRESH_DETAIL, scroll: { key: 'ask/0', line: 0 }, ...(!rect && { focus: 'detail' }) });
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
  // What it covers is said at the end of the page.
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
