import { existsSync } from 'node:fs';
import type { Context } from '../../base/context.ts';
import type { ArkaProcess } from '../../base/processes/process.ts';
import { environmentOf } from '../../base/processes/process-tree.ts';
import { readService } from '../../base/processes/service-file.ts';
import { configFolder, type Paths } from '../../base/settings/paths.ts';
import { runPath } from '../../runs/record/run-store.ts';
import { readPythonPid } from '../../webhook/webhook-pid.ts';

const FOLDER_VARIABLE = /^(HOME|XDG_CONFIG_HOME|(?:ARKA_)?CONFIG_DIR)=(.*)$/;

/** False when it cannot be told: the environment is unreadable, or names a folder by a relative path. */
function hasOtherConfig(pid: number, paths: Paths): boolean {
  const env: Record<string, string> = {};
  for (const variable of environmentOf(pid).split('\0')) {
    const [, name, value = ''] = FOLDER_VARIABLE.exec(variable) ?? [];
    if (name) env[name] = value;
  }
  const hasRelativePath = Object.values(env).some((folder) => /^[^/~]/.test(folder));
  return Boolean(env.HOME) && !hasRelativePath && configFolder(env) !== paths.config;
}

/** Whether a process is known to use other folders than ours. Our own services and workers have records in ours. */
export function belongsToOtherHome(
  { settings: { paths } }: Context,
  { pid, role, runId }: Pick<ArkaProcess, 'pid' | 'role' | 'runId'>,
): boolean {
  if (runId) return !existsSync(runPath(paths.subagents, runId, 'json'));
  if (role !== 'webhook' && role !== 'scheduler' && role !== 'bridge') return hasOtherConfig(pid, paths);
  const service = readService(paths.cache, role);
  if (service.state === 'running' && service.pid === pid) return false;
  return role !== 'webhook' || Number(readPythonPid(paths)?.pid) !== pid;
}
