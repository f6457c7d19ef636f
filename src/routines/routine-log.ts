import { appendFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { logSize } from '../base/files/event-log.ts';
import { PRIVATE_FILE } from '../base/files/files.ts';
import { withLock } from '../base/files/lock.ts';

export const ROUTINE_LOG_BYTES = 1024 * 1024;

function routineLogPath(cache: string): string {
  return join(cache, 'arka_routines.log');
}

/** A full log becomes `arka_routines.log.1`, in place of the one before it. */
export function appendRoutineLog(cache: string, text: string): Promise<void> {
  const path = routineLogPath(cache);
  return withLock(path, () => {
    const size = logSize(path);
    if (size > 0 && size + Buffer.byteLength(text) > ROUTINE_LOG_BYTES) renameSync(path, `${path}.1`);
    appendFileSync(path, text, { mode: PRIVATE_FILE });
  });
}
