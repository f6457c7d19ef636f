import { pendingApproval } from '../../../runs/run.ts';
import { answerApproval } from '../../../runs/steer-subagent.ts';
import { FRESH_DETAIL } from '../../state.ts';
import type { Store } from '../../store/store.ts';
import { changed, current } from './actions.ts';

/** Longer than the pause before a held key repeats. */
const REPEAT_MS = 600;

/** The last press of the approve key, which must not run on into a request that nobody has read. */
const lastApproval = new WeakMap<Store, { id: string | undefined; at: number }>();

export function answer(store: Store, approved: boolean): void {
  const run = current(store);
  const { detail } = store.scene;
  // A command is approved only with its start in view: harmless last lines must not stand for the whole of it.
  const { top, keys } = detail.viewport;
  const startShows = keys.includes('ask/0') && !(top.key === 'ask/0' && top.line > 0);
  const shows = pendingApproval(run)?.grant === 'shell' ? startShows : keys.some((key) => key.startsWith('ask/'));
  const [last, id] = [lastApproval.get(store), pendingApproval(run)?.id];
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
  if (approved) lastApproval.set(store, { id, at: Date.now() });
  store.update({ scroll: undefined });
  store.perform(async () => {
    await answerApproval(store.context, run.id, { approved }, id ?? '');
    return changed(store, run, approved ? 'may go ahead' : 'was told no');
  });
}
