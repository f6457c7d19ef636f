import type { BindingTable, Words } from '../../binding.ts';
import { selectedIn } from '../../list.ts';
import type { Situation } from '../../situation.ts';
import type { Store } from '../../store/store.ts';
import { deleteRoutine, newRoutine, runSelectedRoutine, toggleRoutine, toggleScheduler } from './actions.ts';
import { routineList } from './list.ts';

const noRoutine = (situation: Situation): Words => !selectedIn(situation, routineList) && 'No routine is selected.';

// biome-ignore format: one binding to a line reads as the table that it is
export const ROUTINE_KEYS: BindingTable<Store> = {
  'new-routine': { keys: ['n'], label: 'new', help: 'Add a routine', command: 'arka routines add', writes: true, run: newRoutine },
  'toggle-routine': { keys: ['space'], label: 'on/off', help: 'Turn the routine on or off', command: 'arka routines enable|disable', writes: true, unless: noRoutine, run: toggleRoutine },
  'run-routine': { keys: ['r'], label: 'run now', help: 'Run the routine now', command: 'arka routines run', writes: true, unless: noRoutine, run: runSelectedRoutine },
  'toggle-scheduler': { keys: ['S'], label: ({ overview }): Words => `${overview.scheduler.state === 'running' ? 'stop' : 'start'} scheduler`, help: 'Start or stop the scheduler', command: 'arka routines serve|stop', writes: true, run: toggleScheduler },
  'delete-routine': { keys: ['d'], label: 'delete', help: 'Delete the routine', command: 'arka routines remove', writes: true, unless: noRoutine, run: deleteRoutine },
};
