import type { ChildProcess } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { Context } from '../context.ts';
import { orUndefined } from '../refusal.ts';
import type { Env } from '../settings/paths.ts';
import { launchDetached } from './launch.ts';
import { identify, type ProcessIdentity } from './process-identity.ts';

// A background job runs in a detached worker process. The worker waits for its stdin to close, and the parent records
// the worker's PID and start time before closing it. So no work runs unrecorded, whichever process is killed, and a
// record whose worker is gone means that the job was lost.

/** `main.ts` maps each kind to the function that its worker runs. */
export type JobKind = 'run' | 'routine' | 'answer' | 'summary' | 'index';

export interface Job<Order = undefined> {
  name: string;
  /** What the parent's `record` callback returned, sent over stdin. Undefined if it threw or the parent died. */
  order?: Order;
  /** Aborts when the worker is told to stop. */
  terminated: AbortSignal;
}

interface JobStart {
  kind: JobKind;
  name: string;
  /** Added to the parent's environment. */
  env?: Env;
}

/** Starts a worker, which loads its code and then waits to be released, or killed. */
export function launchWorker(context: Context, { kind, name, env }: JobStart): Promise<ChildProcess> {
  return launchDetached(context, ['worker', kind, name], { env });
}

/** Lets a worker begin once `record` has stored its identity. */
export async function releaseWorker<Order>(
  { pid = 0, stdin }: ChildProcess,
  record: (worker: ProcessIdentity) => Promise<Order>,
): Promise<Order> {
  try {
    const order = await record(identify(pid) ?? { pid, start: '' });
    await new Promise((resolve) => stdin?.write(JSON.stringify(order) ?? '', resolve));
    return order;
  } finally {
    stdin?.destroy();
  }
}

export async function startJob<Order>(
  context: Context,
  job: JobStart,
  record: (worker: ProcessIdentity) => Promise<Order>,
): Promise<Order> {
  return releaseWorker(await launchWorker(context, job), record);
}

export function terminationSignal(): AbortSignal {
  const terminated = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const) process.on(signal, () => terminated.abort());
  return terminated.signal;
}

/** A worker's main function. It loads its code while the parent is still writing the record. */
export async function serveJob<Order>(
  kind: string,
  name: string,
  load: () => Promise<(job: Job<Order>) => Promise<void>>,
): Promise<void> {
  process.title = `arka worker ${kind} ${name}`;
  const terminated = terminationSignal();
  const work = await load();
  const order: Order | undefined = orUndefined(() => JSON.parse(readFileSync(0, 'utf8')));
  await work({ name, terminated, order });
  // A provider's idle connection must not keep the process alive.
  process.exit();
}
