import { existsSync, readFileSync } from 'node:fs';
import { ifPresent } from '../base/files/files.ts';
import { identify, type ProcessIdentity, psOutput } from '../base/processes/process-identity.ts';
import { ownerOf } from '../base/processes/process-owner.ts';
import { servicePath } from '../base/processes/service-file.ts';
import { fishAgentFolder, type Paths } from '../base/settings/paths.ts';

function commandOf(pid: number): string {
  if (process.platform !== 'linux') return psOutput(['-ww', '-o', 'command=', '-p', String(pid)]);
  return ifPresent(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8'))?.replaceAll('\0', ' ') ?? '';
}

/**
 * The PID in Python Arka's pid file. Python never removes that file and the PID may have been reused, so `server` is
 * set only if the process's command line is a webhook's.
 */
export function readPythonPid(paths: Paths): { pid: number; server?: ProcessIdentity } | undefined {
  const path = servicePath(fishAgentFolder(paths.home), 'webhook', 'pid');
  const text = ifPresent(() => readFileSync(path, 'utf8'))?.trim() ?? '';
  if (!/^[1-9]\d{0,8}$/.test(text)) return undefined;
  const pid = Number(text);
  const running = identify(pid);
  return { pid, server: running && ownerOf(commandOf(pid), existsSync)?.role === 'webhook' ? running : undefined };
}
