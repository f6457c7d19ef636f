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
  extend(seconds: number): void;
  /** The seconds that the work still has. */
  left(): number;
  /** The clock stands still during `wait`, as while a person decides. */
  paused<T>(wait: () => Promise<T>): Promise<T>;
}

/** Time is counted in steps of at most this, however long one takes: some systems' clocks run on through sleep. */
const STEP_SECONDS = 2;

/** Runs `work` with a signal that aborts when its time is up. Sleep, or setting the wall clock, costs it no time. */
export async function withDeadline<T>(limit: TimeLimit, work: (deadline: Deadline) => Promise<T>): Promise<T> {
  const { seconds = Number.POSITIVE_INFINITY, late, signal } = limit;
  const stop = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  let pauses = 0;
  let leftAtStep = seconds;
  let stepBegan = process.uptime();
  const left = (): number => leftAtStep - (pauses > 0 ? 0 : Math.min(process.uptime() - stepBegan, STEP_SECONDS));
  const allow = (time: number): void => {
    clearTimeout(timer);
    [leftAtStep, stepBegan] = [time, process.uptime()];
    if (pauses > 0 || time === Number.POSITIVE_INFINITY) return;
    const step = (): void => (time <= STEP_SECONDS ? stop.abort(late) : allow(left()));
    timer = setTimeout(step, Math.max(0, Math.min(time, STEP_SECONDS)) * 1000);
  };
  const pause = (change: 1 | -1): void => {
    const time = left();
    pauses += change;
    allow(time);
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
      extend: (more) => allow(left() + more),
      left,
      paused: (wait) => {
        pause(1);
        return wait().finally(() => pause(-1));
      },
    });
  } finally {
    pause(1);
    signal?.removeEventListener('abort', passOn);
  }
}

/** For work that takes no signal. When its time is up, only the wait ends, and the reason is thrown. */
export function waitAtMost<T>(limit: TimeLimit, work: Promise<T>): Promise<T> {
  return withDeadline(
    limit,
    ({ signal }) =>
      new Promise((resolve, reject) => {
        work.then(resolve, reject);
        if (signal.aborted) reject(signal.reason);
        signal.addEventListener('abort', () => reject(signal.reason));
      }),
  );
}
