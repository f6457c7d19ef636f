import { timerDelay } from './wait.ts';

export interface TimeLimit {
  /** Without it, only `signal` or `abort` ends the work. */
  seconds?: number;
  /** The reason that the work is aborted with when its time is up. */
  late: unknown;
  /** The caller's own, whose reason is passed on. */
  signal?: AbortSignal;
}

export interface Deadline {
  readonly signal: AbortSignal;
  abort(reason: unknown): void;
  /** Starts the whole time again, which makes it a limit on idleness. */
  restart(): void;
  /** The clock stands still during `wait`, as while a person decides. */
  paused<T>(wait: () => Promise<T>): Promise<T>;
}

/** Runs `work` with a signal that aborts when its time is up. Setting the wall clock makes no difference to it. */
export async function withDeadline<T>(limit: TimeLimit, work: (deadline: Deadline) => Promise<T>): Promise<T> {
  const { seconds, late, signal } = limit;
  const stop = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  let endsAt = 0;
  const now = (): number => process.uptime();
  const allow = (left: number | undefined): void => {
    clearTimeout(timer);
    if (left === undefined || seconds === undefined) return;
    endsAt = now() + left;
    timer = setTimeout(() => stop.abort(late), timerDelay(Math.max(0, left)));
  };
  // Not AbortSignal.any, which on Node 20 leaks for as long as a server's signal lives.
  const passOn = (): void => stop.abort(signal?.reason);
  if (signal?.aborted) passOn();
  signal?.addEventListener('abort', passOn);
  allow(seconds);
  try {
    return await work({
      signal: stop.signal,
      abort: (reason) => stop.abort(reason),
      restart: () => allow(seconds),
      paused: (wait) => {
        const left = endsAt - now();
        allow(undefined);
        return wait().finally(() => allow(left));
      },
    });
  } finally {
    allow(undefined);
    signal?.removeEventListener('abort', passOn);
  }
}
