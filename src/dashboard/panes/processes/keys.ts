import type { BindingTable, Words } from '../../binding.ts';
import { listIn } from '../../list.ts';
import type { Situation } from '../../situation.ts';
import type { Store } from '../../store/store.ts';
import { stopSelectedProcess } from './actions.ts';
import { isProcess, processList } from './list.ts';

function notOurs({ lists }: Situation): Words {
  const { selected } = listIn(lists, processList);
  return isProcess(selected) ? !selected.own && 'That process belongs to another user.' : 'No process is selected.';
}

// biome-ignore format: one binding to a line reads as the table that it is
export const PROCESS_KEYS: BindingTable<Store> = {
  'stop-process': { keys: ['x'], label: 'stop', help: 'Stop the process', writes: true, unless: notOurs, run: stopSelectedProcess },
};
