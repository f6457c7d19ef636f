import { join } from 'node:path';
import { appendToLog } from '../base/files/event-log.ts';

export const ROUTINE_LOG_BYTES = 1024 * 1024;

export function appendRoutineLog(cache: string, text: string): Promise<void> {
  return appendToLog(join(cache, 'arka_routines.log'), text, ROUTINE_LOG_BYTES);
}
