import { startService, stopService } from '../../base/processes/control-service.ts';
import type { ArkaProcess } from '../../base/processes/process.ts';
import { Refusal } from '../../base/refusal.ts';
import { localStamp } from '../../base/time.ts';
import type { Routine } from '../../routines/routine.ts';
import type { Delivery, DeliveryResult } from '../../webhook/webhook.ts';
import { safeLine, shortId } from '../format.ts';
import { PANES } from '../lists.ts';
import type { Store } from '../store/store.ts';
import { ask, askAboutSelected, type Handlers, lineField, openForm, textField } from './dialogs.ts';
import { select } from './navigation.ts';

// These operations are seldom used and bring libraries with them, so each is loaded when its key is pressed.
const routineChanges = (): Promise<typeof import('../../routines/change-routines.ts')> =>
  import('../../routines/change-routines.ts');
const webhookControl = (): Promise<typeof import('../../webhook/control-webhook.ts')> =>
  import('../../webhook/control-webhook.ts');

const selectedRoutine = (store: Store): Routine => store.scene.lists.routines.selected?.routine as Routine;

/** Takes in a change to the routines or the servers. A warning is shown in full, in place of the words. */
function changed(store: Store, words: string, warning?: string): string {
  store.live.refresh();
  if (warning) throw new Refusal('conflict', `${words}, but:`, warning);
  return words;
}

const stopWords = (name: string, result: string): string =>
  result === 'finishing' ? `${name} is finishing its work, then stops` : `${name} stopped`;

function newRoutine(store: Store): void {
  openForm(store, {
    name: 'routine',
    title: 'New routine',
    verb: 'add',
    fields: [lineField('What the agent should do', 'Task'), lineField('daily 9am, every 2h, or cron', 'When')],
    submit: async ([task = '', schedule = '']) => {
      const { routine, nextRun } = await (await routineChanges()).addRoutine(store.context, { task, schedule });
      store.live.refresh();
      select(store, 'routines', routine.id);
      return `Added routine ${routine.id}${nextRun ? `, next due ${localStamp(nextRun, ' ').slice(0, 16)}` : ''}`;
    },
  });
}

function toggleRoutine(store: Store): void {
  const { id, enabled } = selectedRoutine(store);
  store.perform(async () => {
    const { warning } = await (await routineChanges()).setRoutineEnabled(store.context, id, !enabled);
    return changed(store, `Routine ${id} is ${enabled ? 'off' : 'on'}`, warning);
  });
}

export async function runRoutineNow(store: Store, id: string): Promise<string> {
  const { runRoutineInBackground } = await import('../../routines/run-routine.ts');
  const { runId } = await runRoutineInBackground(store.context, id);
  if (runId) store.live.refresh({ runId });
  return changed(store, `Routine ${id} started${runId ? ` sub-agent ${shortId(runId)}` : ''}`);
}

function deleteRoutine(store: Store): void {
  const { id, action } = selectedRoutine(store);
  askAboutSelected(store, `Delete routine ${id} (${safeLine(action)})?`, async () => {
    const { warning } = await (await routineChanges()).removeRoutine(store.context, id);
    return changed(store, `Deleted routine ${id}`, warning);
  });
}

export async function startScheduler(store: Store): Promise<string> {
  await startService(store.context, 'scheduler');
  return changed(store, 'The scheduler is on, and stays on after you quit');
}

function toggleScheduler(store: Store): void {
  const { state, pid } = store.scene.overview.scheduler;
  const stop = async (): Promise<string> =>
    changed(store, stopWords('The scheduler', await stopService(store.context, 'scheduler')));
  if (state === 'running') ask(store, `Stop the scheduler (pid ${pid})? No routine runs until it is on again.`, stop);
  else store.perform(() => startScheduler(store));
}

export async function startWebhook(store: Store): Promise<string> {
  const { url } = await (await webhookControl()).startWebhook(store.context);
  return changed(store, `The webhook is listening at ${url}`);
}

function toggleWebhook(store: Store): void {
  store.live.refresh();
  const { webhook, settings } = store.scene.overview;
  const stop = async (): Promise<string> =>
    changed(store, stopWords('The webhook', await (await webhookControl()).stopWebhook(store.context)));
  const setUp = async (): Promise<string> => {
    await (await import('../../webhook/init-webhook.ts')).initWebhook(store.context);
    store.live.refresh();
    return startWebhook(store);
  };
  if (webhook.state === 'running')
    ask(store, `Stop the webhook (pid ${webhook.pid})? Bots get no replies until it is on again.`, stop);
  else if (webhook.ready) store.perform(() => startWebhook(store));
  else
    ask(
      store,
      `The webhook needs WEBHOOK_ENABLED=1 and a token. Save both in ${settings.config}/.env and start it?`,
      setUp,
    );
}

/** The server sees a request through by itself, so quitting need not wait for the reply. */
function awaitDelivery(store: Store, sent: Promise<DeliveryResult>): Promise<string> {
  const shown = sent.then(({ id, outcome, detail }) => {
    store.live.refresh();
    const delivery = store.scene.overview.deliveries.find((each) => each.id === id);
    if (delivery && store.ui.dialog?.kind !== 'question') select(store, 'webhook', PANES.webhook.keyOf(delivery));
    return `The message was ${outcome === 'failed' ? 'not answered' : outcome}${detail ? `: ${detail}` : ''}`;
  });
  return store.scene.overview.webhook.state === 'running' ? Promise.race([shown, store.closing.then(() => '')]) : shown;
}

function testWebhook(store: Store): void {
  openForm(store, {
    name: 'turn',
    title: 'Test message to webhook:test',
    verb: 'send',
    fields: [textField('Hello')],
    submit: async ([text = '']) => {
      const { sendTestMessage } = await import('../../webhook/send-test.ts');
      store.perform(() => awaitDelivery(store, sendTestMessage(store.context, text || 'Hello')));
      return 'Sent; waiting for the reply';
    },
  });
}

export async function replayNow(store: Store, id: string): Promise<string> {
  store.tell('Replaying…', 'info');
  const { replayDelivery } = await import('../../webhook/replay-delivery.ts');
  return awaitDelivery(store, replayDelivery(store.context, id));
}

function stopSelectedProcess(store: Store): void {
  const process = store.scene.lists.processes.selected as ArkaProcess;
  askAboutSelected(store, `Stop ${process.role} process ${process.pid} (${safeLine(process.command)})?`, async () => {
    const { stopProcess } = await import('../../app/background/stop-process.ts');
    return changed(store, stopWords(`Process ${process.pid}`, await stopProcess(store.context, process)));
  });
}

export const SERVICE_ACTIONS = {
  'new-routine': newRoutine,
  'toggle-routine': toggleRoutine,
  'run-routine': (store): void => store.perform(() => runRoutineNow(store, selectedRoutine(store).id)),
  'delete-routine': deleteRoutine,
  'toggle-scheduler': toggleScheduler,
  'toggle-webhook': toggleWebhook,
  'test-webhook': testWebhook,
  replay: (store): void => store.perform(() => replayNow(store, (store.scene.lists.webhook.selected as Delivery).id)),
  'stop-process': stopSelectedProcess,
} satisfies Handlers;
