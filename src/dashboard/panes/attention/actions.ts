import { basename } from 'node:path';
import { setAsideDamaged } from '../../../app/doctor/set-aside.ts';
import { mergeStrandedCache } from '../../../app/doctor/stranded-cache.ts';
import { type Concern, isDismissible } from '../../../app/overview/concerns.ts';
import { fingerprint, plural } from '../../../base/text.ts';
import { settleRun } from '../../../runs/ending/settle-run.ts';
import { releaseSubagent } from '../../../runs/steer-subagent.ts';
import { refreshed } from '../../actions/services.ts';
import { listIn, selectedIn } from '../../list.ts';
import type { Store } from '../../store/store.ts';
import { runRoutineNow, startScheduler } from '../routines/actions.ts';
import { openReply } from '../sessions/take-over.ts';
import { continueRun, extendRun, giveMore, runChanged } from '../subagents/actions.ts';
import { replayNow, startWebhook } from '../webhook/actions.ts';
import { drop, resend } from './chats.ts';
import { concernList } from './list.ts';

function dismiss(store: Store, concerns: readonly Concern[]): void {
  const { context } = store;
  const { marks } = store.saved;
  const added = Object.fromEntries(concerns.map(({ id }) => [fingerprint(id), context.now()]));
  store.setMarks({ ...marks, dismissed: { ...marks.dismissed, ...added } });
}

async function fix(store: Store, concern: Concern): Promise<string | undefined> {
  const { context, live } = store;
  switch (concern.kind) {
    case 'budget':
      return void giveMore(store, concern.run);
    case 'deadline':
      return extendRun(store, concern.run);
    case 'failed':
    case 'review':
      return continueRun(store, concern.run);
    case 'held':
      return runChanged(store, await releaseSubagent(context, concern.run.id), 'released');
    case 'unposted':
      await settleRun(context, concern.run.id);
      live.refresh({ runId: concern.run.id });
      return context.settings.sessions.enabled ? 'Posted' : 'Not posted: MESSAGE_SESSIONS is off';
    case 'missed':
    case 'routine': {
      const words = await runRoutineNow(store, concern.view.routine.id);
      dismiss(store, [concern]);
      return words;
    }
    case 'unanswered':
      return replayNow(store, concern.delivery.id);
    case 'unsent':
      return resend(store, concern.message);
    case 'paused':
      return void openReply(store, concern.chat);
    case 'webhook':
      return startWebhook(store);
    case 'scheduler':
      return startScheduler(store);
    case 'damaged':
      return refreshed(store, `Kept as ${basename(await setAsideDamaged(context, concern.damage.path))}`);
    case 'stranded': {
      const { subagents, routines, notes } = await mergeStrandedCache(context);
      live.refresh();
      return [`Merged ${plural(subagents, 'sub-agent')} and ${plural(routines, 'routine')}.`, ...notes].join(' ');
    }
    default:
      return undefined;
  }
}

const selected = (store: Store): Concern => selectedIn(store.scene, concernList) as Concern;

export const fixSelected = (store: Store): void => store.perform(() => fix(store, selected(store)));

export function dropSelected(store: Store): void {
  const concern = selected(store);
  if (concern.kind === 'unsent') drop(store, concern.message);
}

export const dismissSelected = (store: Store): void => dismiss(store, [selected(store)]);

export function dismissAll(store: Store): void {
  dismiss(store, listIn(store.scene.lists, concernList).items.filter(isDismissible));
}
