import type { Damage } from '../../domain/damage.ts';
import { readRoutines } from '../../system/routine-store.ts';
import { listMcpServers, mcpConfigPath } from '../background/mcp-servers.ts';
import type { Context } from '../context.ts';
import { preferencesPath, readPreferences } from '../overview/preferences.ts';
import { readHeartbeat } from '../status/heartbeat.ts';

export interface SingleFile {
  path: string;
  /** People write it, or it holds what they set up, so a repair is better than a fresh start. */
  worthRepair: boolean;
  check(): Damage | undefined;
}

/** The stores that are one file each. */
export function singleFiles(context: Context): SingleFile[] {
  const { paths } = context.settings;
  return [
    { path: paths.heartbeat, worthRepair: false, check: () => readHeartbeat(context).damage },
    { path: paths.routines, worthRepair: true, check: () => readRoutines(paths).damage },
    { path: preferencesPath(context), worthRepair: true, check: () => readPreferences(context).damage },
    { path: mcpConfigPath(context), worthRepair: true, check: () => listMcpServers(context).damage },
  ];
}
