import { isDismissible } from '../../../app/overview/concerns.ts';
import type { BindingTable, Words } from '../../binding.ts';
import { listIn, selectedIn } from '../../list.ts';
import type { Situation } from '../../situation.ts';
import type { Store } from '../../store/store.ts';
import { dismissAll, dismissSelected, dropSelected, fixSelected } from './actions.ts';
import { concernList, fixOf } from './list.ts';

function notDismissible({ lists }: Situation): Words {
  const { selected } = listIn(lists, concernList);
  return selected ? !isDismissible(selected) && 'This stays until it is dealt with.' : 'Nothing needs you.';
}

// biome-ignore format: one binding to a line reads as the table that it is
export const CONCERN_KEYS: BindingTable<Store> = {
  fix: { keys: ['r'], label: (s): Words => fixOf(selectedIn(s, concernList)), help: 'Apply the fix', writes: true, unless: (s): Words => !fixOf(selectedIn(s, concernList)) && 'There is no one-key fix here.', run: fixSelected },
  drop: { keys: ['x'], label: 'drop', help: 'Drop a message that could not be sent', command: 'arka webhook drop', writes: true, unless: (s): Words => selectedIn(s, concernList)?.kind !== 'unsent' && 'Only a message that could not be sent can be dropped.', run: dropSelected },
  dismiss: { keys: ['d'], label: 'dismiss', help: 'Dismiss the entry', writes: true, unless: notDismissible, run: dismissSelected },
  'dismiss-all': { keys: ['D'], label: 'dismiss all', help: 'Dismiss all that can be', writes: true, unless: (s): Words => !selectedIn(s, concernList) && 'Nothing needs you.', run: dismissAll },
};
