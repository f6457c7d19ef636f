import type { ChildProcess } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { Context } from '../context.ts';
import type { Env } from '../settings/paths.ts';
import { launchDetached } from './launch.ts';
import { identify, type ProcessIdentity } from './process-identity.ts';

// A background job has a process of its own, its worker, which outlives whoever started it. The worker waits until its
// stdin closes, and the starter records the worker's identity before it closes that. So no work runs unrecorded, whichever
// process is killed, and a record whose worker is gone means that the job was lost.

/** `main.ts` has the work for each. */
export type JobKind = 'run' | 'routine' | 'answer' | 'summary' | 'index';

export interface Job<Order = undefined> {
  name: string;
  /** What the starter's `record` gave. Undefined if it threw, or if the starter died first. */
  order?: Order;
  /** Aborts when the worker is told to stop. */
  terminated: AbortSignal;
}

interface JobStart {
  kind: JobKind;
  name: string;
  /** Added to the starter's own. */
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

function readOrder<Order>(): Order | undefined {
  try {
    return JSON.parse(readFileSync(0, 'utf8'));
  } catch {
    return undefined;
  }
}

/** The whole life of a worker. It loads its work while its starter is still writing the record. */
export async function serveJob<Order>(
  kind: string,
  name: string,
  load: () => Promise<(job: Job<Order>) => Promise<void>>,
): Promise<void> {
  process.title = `arka worker ${kind} ${name}`;
  const terminated = terminationSignal();
  const work = await load();
  await work({ name, terminated, order: readOrder() });
  // A provider's idle connection must not keep the process alive.
  process.exit();
}
