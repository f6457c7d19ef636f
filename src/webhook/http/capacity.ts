import { execFileSync } from 'node:child_process';
import type { QueueLimits } from '../inbox/message-queue.ts';

const MOST_CONNECTIONS = 2048;
/** File descriptors for Node itself, and for files that a request opens briefly. */
const RESERVED_FILES = 36;
/** An engine's pipes or socket, and its ticket. */
const FILES_PER_ANSWER = 5;
/** One parallel answer for this many descriptors. So answers use about a twelfth, and connections the rest. */
const FILES_FOR_EACH_SLOT = 64;

/** Node raises RLIMIT_NOFILE at startup but has no API to read it, so ask a child shell, which inherits it. */
function openFileLimit(): number {
  return Number(execFileSync('/bin/sh', ['-c', 'ulimit -n'], { encoding: 'utf8' })) || Number.POSITIVE_INFINITY;
}

/** The limits, lowered to fit `ulimit -n`. Half of the connections are kept free, so that excess requests get a 429. */
export function capacityWithin(wanted: QueueLimits): QueueLimits & { maxConnections: number } {
  const files = openFileLimit();
  const atMost = (limit: number, room: number): number => Math.max(1, Math.min(limit, Math.floor(room)));
  const maxParallel = atMost(wanted.maxParallel, files / FILES_FOR_EACH_SLOT);
  const room = files - RESERVED_FILES - maxParallel * FILES_PER_ANSWER;
  const maxQueue = atMost(wanted.maxQueue, room / 2);
  return { maxParallel, maxQueue, maxChatQueue: wanted.maxChatQueue, maxConnections: atMost(MOST_CONNECTIONS, room) };
}
