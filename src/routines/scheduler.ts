import { readFileSync } from 'node:fs';
import type { Context } from '../base/context.ts';
import { runOrderedCommand } from './run-routine.ts';
import { type Say, serveRoutines } from './serve-routines.ts';

function terminated(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const) process.on(signal, () => controller.abort());
  return controller.signal;
}

/** The process behind `arka routines serve`. */
export function runScheduler(context: Context, say: Say): Promise<void> {
  process.title = 'arka routines serve';
  return serveRoutines(context, terminated(), say);
}

/** The detached process behind one run of a routine's command. Its starter closes stdin once the run is recorded. */
export function runRoutineWorker(context: Context, id: string): Promise<void> {
  process.title = `arka routines run ${id}`;
  const signal = terminated();
  return runOrderedCommand(context, readFileSync(0, 'utf8'), signal);
}
