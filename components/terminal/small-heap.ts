import { setFlagsFromString } from 'node:v8';

/**
 * V8 sizes its heap for throughput: one read of a large store leaves it 40 MiB larger than it needs to be, and a
 * dashboard stays open for days. Code caches hold only under V8's default flags, so call this once the chunks that the
 * first frame needs have loaded.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=10');
}
