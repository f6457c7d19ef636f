import { listMcpServers, mcpConfigPath } from '../../agents/mcp-servers/mcp-servers.ts';
import type { Context } from '../../base/context.ts';
import type { Damage } from '../../base/files/damage.ts';
import { readRoutines } from '../../routines/routine-store.ts';
import { readHeartbeat } from '../heartbeat-status.ts';
import { preferencesPath, readPreferences } from '../preferences/preferences.ts';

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
