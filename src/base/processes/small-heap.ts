import { setFlagsFromString } from 'node:v8';

/**
 * V8 sizes its heap for throughput, which can double the memory of a long-running dashboard or server. V8 rejects our
 * code caches once its flags differ from the defaults, so call this after the startup chunks have loaded.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=10');
  // So small a young generation is collected in less time than it takes to wake another thread.
  setFlagsFromString('--no-parallel-scavenge');
}
