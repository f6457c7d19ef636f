export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

export function sleepBlocking(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

/** Polls until `condition` holds. False on timeout. */
export async function waitUntil(condition: () => boolean, milliseconds: number, every = 20): Promise<boolean> {
  const end = process.uptime() + milliseconds / 1000;
  while (!condition()) {
    if (process.uptime() >= end) return false;
    await sleep(every);
  }
  return true;
}

const SLICE_MS = 4;

/** For long loops: awaiting the returned function yields to the event loop every few milliseconds. */
export function breather(): () => Promise<void> | undefined {
  let sliceStart = Date.now();
  return () => {
    if (Date.now() - sliceStart < SLICE_MS) return undefined;
    return new Promise((resolve) =>
      setImmediate(() => {
        sliceStart = Date.now();
        resolve();
      }),
    );
  };
}
