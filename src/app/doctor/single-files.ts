import { listMcpServers, mcpConfigPath } from '../../agents/mcp-servers/mcp-servers.ts';
import type { Context } from '../../base/context.ts';
import type { Damage } from '../../base/files/damage.ts';
import { readOutbox } from '../../chats/outbox/outbox-store.ts';
import { readPauses } from '../../chats/pause.ts';
import { damagedCopies } from '../../chats/upkeep/deleted-chats.ts';
import { readRoutines } from '../../routines/routine-store.ts';
import { readHeartbeat } from '../heartbeat-status.ts';
import { preferencesPath, readPreferences } from '../preferences/preferences.ts';

export interface SingleFile {
  path: string;
  /** It is hand-edited or holds the user's set-up, so the doctor suggests a repair and `--fix` leaves it alone. */
  worthRepair: boolean;
  check(): Damage | undefined;
}

function damagedAmong(read: () => Damage[]): SingleFile[] {
  const check = (path: string): Damage | undefined => read().find((damage) => damage.path === path);
  return read().map(({ path }) => ({ path, worthRepair: true, check: () => check(path) }));
}

/** The stores that are one file each, and any outgoing message, pause or deleted chat's copy that is damaged. */
export function singleFiles(context: Context): SingleFile[] {
  const { paths } = context.settings;
  return [
    { path: paths.heartbeat, worthRepair: false, check: () => readHeartbeat(context).damage },
    { path: paths.routines, worthRepair: true, check: () => readRoutines(paths).damage },
    { path: preferencesPath(context), worthRepair: true, check: () => readPreferences(context).damage },
    { path: mcpConfigPath(context.settings.paths), worthRepair: true, check: () => listMcpServers(context).damage },
    ...damagedAmong(() => readOutbox(context).damaged),
    ...damagedAmong(() => readPauses(context).damaged),
    ...damagedAmong(() => damagedCopies(context)),
  ];
}
