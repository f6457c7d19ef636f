import { existsSync, readFileSync } from 'node:fs';
import type { Context } from '../../base/context.ts';
import type { ArkaProcess } from '../../base/processes/process.ts';
import { readService } from '../../base/processes/service-file.ts';
import { configFolder, type Paths } from '../../base/settings/paths.ts';
import { runPath } from '../../runs/record/run-store.ts';
import { readPythonPid } from '../../webhook/webhook-pid.ts';

const FOLDER_VARIABLE = /^(HOME|XDG_CONFIG_HOME|(?:ARKA_)?CONFIG_DIR)=(.*)$/;

/** Only Linux shows a process's variables. A relative folder says nothing without the place where it was named. */
function hasOtherConfig(pid: number, paths: Paths): boolean {
  try {
    const variables = readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0');
    const found = variables.map((variable) => FOLDER_VARIABLE.exec(variable)?.slice(1));
    const env: Record<string, string> = Object.fromEntries(found.filter((pair) => pair !== undefined));
    return (
      !!env.HOME && Object.values(env).every((folder) => /^[/~]|^$/.test(folder)) && configFolder(env) !== paths.config
    );
  } catch {
    return false;
  }
}

/** Whether a process is known to work on other folders than ours. A service or a worker of ours has a record here. */
export function isOtherHomes(
  { settings: { paths } }: Context,
  { pid, role, runId }: Pick<ArkaProcess, 'pid' | 'role' | 'runId'>,
): boolean {
  if (runId) return !existsSync(runPath(paths.subagents, runId, 'json'));
  if (role !== 'webhook' && role !== 'scheduler') return hasOtherConfig(pid, paths);
  const service = readService(paths.cache, role);
  if (service.state === 'running' && service.pid === pid) return false;
  return role === 'scheduler' || Number(readPythonPid(paths)?.pid) !== pid;
}
