export interface TimeLimit {
  /** Without it, only `signal` or `abort` ends the work. */
  seconds?: number;
  /** The reason that the work is aborted with when its time is up. */
  late: unknown;
  /** The caller's signal. If it aborts, so does the work, with the same reason. */
  signal?: AbortSignal;
}

export interface Deadline {
  readonly signal: AbortSignal;
  abort(reason: unknown): void;
  /** Resets the countdown. Calling it on each sign of progress makes an idle timeout. */
  restart(): void;
  extend(seconds: number): void;
  /** The seconds that the work still has. */
  left(): number;
  /** Pauses the countdown during `wait`, such as while the user decides on an approval. */
  paused<T>(wait: () => Promise<T>): Promise<T>;
}

/**
 * Some systems' monotonic clocks keep running during suspend. So time is counted in steps of at most this length, and a
 * suspend uses up only one step.
 */
const STEP_SECONDS = 2;

/** Runs `work` with a signal that aborts when its time is up. Suspends and wall-clock changes do not count. */
export async function withDeadline<T>(limit: TimeLimit, work: (deadline: Deadline) => Promise<T>): Promise<T> {
  const { seconds = Number.POSITIVE_INFINITY, late, signal } = limit;
  const stop = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  let pauses = 0;
  let leftAtStep = seconds;
  let stepBegan = process.uptime();
  const left = (): number => leftAtStep - (pauses > 0 ? 0 : Math.min(process.uptime() - stepBegan, STEP_SECONDS));
  const setRemaining = (time: number): void => {
    clearTimeout(timer);
    leftAtStep = time;
    stepBegan = process.uptime();
    if (pauses > 0 || time === Number.POSITIVE_INFINITY) return;
    const step = (): void => (time <= STEP_SECONDS ? stop.abort(late) : setRemaining(left()));
    timer = setTimeout(step, Math.max(0, Math.min(time, STEP_SECONDS)) * 1000);
  };
  const pause = (change: 1 | -1): void => {
    const time = left();
    pauses += change;
    setRemaining(time);
  };
  // Not AbortSignal.any, which on Node 20 leaks for as long as a server's signal lives.
  const forwardAbort = (): void => stop.abort(signal?.reason);
  if (signal?.aborted) forwardAbort();
  signal?.addEventListener('abort', forwardAbort);
  setRemaining(seconds);
  try {
    return await work({
      signal: stop.signal,
      abort: (reason) => stop.abort(reason),
      restart: () => setRemaining(seconds),
      extend: (more) => setRemaining(left() + more),
      left,
      paused: (wait) => {
        pause(1);
        return wait().finally(() => pause(-1));
      },
    });
  } finally {
    pause(1);
    signal?.removeEventListener('abort', forwardAbort);
  }
}

/** For work that cannot be aborted: on timeout this throws, and the work carries on unobserved. */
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
