import { startService, stopService } from '../../../base/processes/control-service.ts';
import { localStamp } from '../../../base/time.ts';
import { parseGrants } from '../../../gates/approval.ts';
import type { Routine } from '../../../routines/routine.ts';
import { confirm, confirmForSelected, openForm } from '../../actions/dialogs.ts';
import { select } from '../../actions/navigation.ts';
import { refreshed, refreshedWithWarning, stopWords } from '../../actions/services.ts';
import { ifGiven, lineField, optionalLine, switchField } from '../../input/form.ts';
import { selectedIn } from '../../list.ts';
import type { Store } from '../../store/store.ts';
import { safeLine, shortId } from '../../text/format.ts';
import { routineList } from './list.ts';

// Operations that bring in large libraries are imported on first use, to keep the first frame fast.

const selectedRoutine = (store: Store): Routine => selectedIn(store.scene, routineList)?.routine as Routine;

/** What `arka routines add` warns of, too. */
async function warningsFor({ context }: Store, routine: Routine, timerWarning?: string): Promise<string> {
  const { bridgeNote, grantsNote } = await import('../../../routines/routine-options.ts');
  return [timerWarning, bridgeNote(context, routine), await grantsNote(context, routine)].filter(Boolean).join('\n');
}

export function newRoutine(store: Store): void {
  openForm(store, {
    name: 'routine',
    title: 'New routine',
    verb: 'add',
    fields: {
      task: lineField('What the agent should do', 'Task'),
      schedule: lineField('daily 9am, every 2h, in 20m, or cron', 'When'),
      to: optionalLine('No chat, or one like telegram:987654321', 'Send to'),
      cwd: optionalLine('Your home folder', 'Folder'),
      allow: optionalLine('Nothing, or write, shell:npm test', 'Allow'),
      agent: optionalLine('The default', 'Agent'),
      model: optionalLine("The agent's", 'Model'),
      tz: optionalLine("This machine's, or one like Asia/Tokyo", 'Zone'),
      isolate: switchField('Isolate', "work in a copy of the folder's repository"),
      command: switchField('Command', 'the task is a fish command line'),
    },
    submit: async ({ task, schedule, command, isolate, allow, to, cwd, agent, model, tz }) => {
      const place = { to: ifGiven(to), cwd: ifGiven(cwd), tz: ifGiven(tz) };
      const answerer = { agent: ifGiven(agent), model: ifGiven(model) };
      const wanted = { task, schedule, command, isolate, allow: parseGrants(allow), ...place, ...answerer };
      const { addRoutine } = await import('../../../routines/change-routines.ts');
      const { routine, nextRun, warning } = await addRoutine(store.context, wanted);
      store.live.refresh();
      select(store, 'routines', routine.id);
      const words = `Added routine ${routine.id}${nextRun ? `, next due ${localStamp(nextRun, ' ').slice(0, 16)}` : ''}`;
      return refreshedWithWarning(store, words, await warningsFor(store, routine, warning));
    },
  });
}

export function toggleRoutine(store: Store): void {
  const { id, enabled } = selectedRoutine(store);
  store.perform(async () => {
    const { setRoutineEnabled } = await import('../../../routines/change-routines.ts');
    const { warning } = await setRoutineEnabled(store.context, id, !enabled);
    return refreshedWithWarning(store, `Routine ${id} is ${enabled ? 'off' : 'on'}`, warning);
  });
}

export async function runRoutineNow(store: Store, id: string): Promise<string> {
  const { runRoutineInBackground } = await import('../../../routines/running/run-routine.ts');
  const { runId } = await runRoutineInBackground(store.context, id);
  if (runId) store.live.refresh({ runId });
  return refreshed(store, `Routine ${id} started${runId ? ` sub-agent ${shortId(runId)}` : ''}`);
}

export function deleteRoutine(store: Store): void {
  const { id, action } = selectedRoutine(store);
  confirmForSelected(store, `Delete routine ${id} (${safeLine(action)})?`, async () => {
    const { removeRoutine } = await import('../../../routines/change-routines.ts');
    const { warning } = await removeRoutine(store.context, id);
    return refreshedWithWarning(store, `Deleted routine ${id}`, warning);
  });
}

export async function startScheduler(store: Store): Promise<string> {
  await startService(store.context, 'scheduler');
  return refreshed(store, 'The scheduler is on, and stays on after you quit');
}

export function toggleScheduler(store: Store): void {
  const { state, pid } = store.scene.overview.scheduler;
  const stop = async (): Promise<string> =>
    refreshed(store, stopWords('The scheduler', await stopService(store.context, 'scheduler')));
  if (state === 'running')
    confirm(store, `Stop the scheduler (pid ${pid})? No routine runs until it is on again.`, stop);
  else store.perform(() => startScheduler(store));
}

export function runSelectedRoutine(store: Store): void {
  store.perform(() => runRoutineNow(store, selectedRoutine(store).id));
}
