import type { Context } from '../base/context.ts';
import { terminationSignal } from '../base/processes/background-job.ts';
import { type Say, serveRoutines } from './serve-routines.ts';

/** The process behind `arka routines serve`. */
export function runScheduler(context: Context, say: Say): Promise<void> {
  process.title = 'arka routines serve';
  return serveRoutines(context, terminationSignal(), say);
}
