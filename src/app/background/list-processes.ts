import type { Context } from '../../base/context.ts';
import { type ArkaProcess, kindOf } from '../../base/processes/process.ts';
import { allProcesses, residentBytes } from '../../base/processes/process-list.ts';
import { ownerOf } from '../../base/processes/process-owner.ts';
import { publicCommand } from '../../base/processes/process-secrets.ts';
import { isFile } from '../../base/processes/programs.ts';
import { firstChars } from '../../base/text.ts';
import { belongsToOtherHome } from './other-homes.ts';

const COMMAND_CHARS = 240;

/** Every other Arka process on the machine, ours and Python's, of all users, in order of pid. */
export async function listArkaProcesses(context: Context): Promise<ArkaProcess[]> {
  const rows = await allProcesses();
  const visible = context.visiblePids?.();
  const found = rows.flatMap((row): ArkaProcess | [] => {
    const { pid, cmd = '', cpu = 0, startTime, uid } = row;
    const owner = pid !== process.pid && (visible?.includes(pid) ?? true) && ownerOf(cmd, isFile);
    if (!owner) return [];
    return {
      pid,
      ...owner,
      kind: kindOf(owner.role),
      command: firstChars(publicCommand([cmd], context.settings.secrets), COMMAND_CHARS),
      cpu,
      memoryBytes: residentBytes(row),
      started: startTime && startTime.getTime() / 1000,
      own: uid !== undefined && uid === process.getuid?.(),
      ...(belongsToOtherHome(context, { pid, ...owner }) && { otherHome: true }),
    };
  });
  return found.sort((a, b) => a.pid - b.pid);
}
