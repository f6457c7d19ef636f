import { setFlagsFromString } from 'node:v8';

/**
 * V8 sizes its heap for throughput, which leaves a dashboard or a busy server up to twice as large as it needs to be,
 * for days. Code caches hold only under V8's default flags, so call this once the chunks needed to start have loaded.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=10');
}
