import { readFileSync } from 'node:fs';
import type { Context } from '../base/context.ts';
import { runSubagent } from './run-subagent.ts';

/** The detached process behind one sub-agent. */
export async function runWorker(context: Context, id: string): Promise<void> {
  process.title = `arka worker ${id}`;
  const terminated = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const) process.on(signal, () => terminated.abort());
  // The starter closes stdin once the record is written, or by dying.
  readFileSync(0);
  await runSubagent(context, id, terminated.signal);
  // A provider's idle connection must not keep an ended run's process alive.
  process.exit();
}
