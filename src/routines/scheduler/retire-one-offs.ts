import type { Context } from '../../base/context.ts';
import type { Routine } from '../routine.ts';
import { hasId, readRoutines, updateRoutines, withEnabled } from '../routine-store.ts';
import { oneOffTime } from '../schedule/stored-once.ts';
import { readStates } from '../state/state-store.ts';

const KEPT_SECONDS = 7 * 86_400;

/** A one-off that has had its run is turned off. It stays listed with its result for a week, and is then removed. */
export async function retireOneOffs(context: Context): Promise<void> {
  const { paths } = context.settings;
  const states = readStates(context);
  const fateOf = ({ id, schedule, enabled }: Routine): 'off' | 'removed' | undefined => {
    const at = oneOffTime(schedule);
    const { last, owed, counted = 0 } = states.get(id) ?? {};
    if (!at || owed) return undefined;
    if (enabled) return counted >= at ? 'off' : undefined;
    return context.now() - Math.max(at, last?.ts ?? 0) > KEPT_SECONDS ? 'removed' : undefined;
  };
  if (!readRoutines(paths).value?.some(fateOf)) return;
  await updateRoutines(paths, (entries, routines) =>
    entries.flatMap((entry) => {
      const routine = routines.find(({ id }) => hasId(entry, id));
      const fate = routine && fateOf(routine);
      if (fate === 'removed') return [];
      return [fate === 'off' ? withEnabled(entry as Record<string, unknown>, false) : entry];
    }),
  );
}
