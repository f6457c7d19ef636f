import { timeActions } from './actions.ts';
import { timeCodingAgent } from './coding-agent.ts';
import { judgeCommands, timeCommands } from './commands.ts';
import { measureHistory } from './history.ts';
import { timeIsolation } from './isolation.ts';
import { timeKeys, timeLargeLog, timeStreams } from './keys.ts';
import { measureLongTasks } from './long-tasks.ts';
import { timeMcp } from './mcp.ts';
import { timeOutbox } from './outbox.ts';
import { judgeQueue } from './queue.ts';
import { judgeRareWords } from './rare-words.ts';
import type { Part } from './report.ts';
import { timeLargeDiff } from './review.ts';
import { timeSandbox } from './sandbox.ts';
import { timeJustCopied, timeStart } from './start.ts';
import { timeTranscript } from './transcript.ts';
import { judgeUsage } from './usage.ts';
import { measureIdle, measureMemory, timeSearch, timeWrites } from './watching.ts';
import { measureWebhookMemory, timeWebhook } from './webhook.ts';

export const SIZES = [10, 1000, 10_000, 100_000];

/** In running order: those that need a store at rest come first. `sizes` are those that a full run takes. */
export const PARTS: Record<string, { run: Part; sizes: number[] }> = {
  idle: { run: measureIdle, sizes: [10_000] },
  start: { run: timeStart, sizes: SIZES },
  keys: { run: timeKeys, sizes: [10, 10_000] },
  search: { run: timeSearch, sizes: [10, 10_000] },
  writes: { run: timeWrites, sizes: [10, 10_000] },
  log: { run: timeLargeLog, sizes: [10_000] },
  review: { run: timeLargeDiff, sizes: [10] },
  streams: { run: timeStreams, sizes: [10, 10_000] },
  memory: { run: measureMemory, sizes: [10, 10_000] },
  targets: { run: judgeCommands, sizes: SIZES },
  commands: { run: timeCommands, sizes: [10, 10_000] },
  actions: { run: timeActions, sizes: [10_000] },
  mcp: { run: timeMcp, sizes: [10, 10_000] },
  webhook: { run: timeWebhook, sizes: [10, 10_000] },
  sandbox: { run: timeSandbox, sizes: [10] },
  isolation: { run: timeIsolation, sizes: [10] },
  'webhook-memory': { run: measureWebhookMemory, sizes: [10_000] },
  outbox: { run: timeOutbox, sizes: [10, 10_000] },
  queue: { run: judgeQueue, sizes: [10] },
  acp: { run: timeCodingAgent, sizes: [10] },
  'long-tasks': { run: measureLongTasks, sizes: [10] },
  history: { run: measureHistory, sizes: [10] },
  'rare-words': { run: judgeRareWords, sizes: [10] },
  transcript: { run: timeTranscript, sizes: [10] },
  usage: { run: judgeUsage, sizes: [10] },
  copied: { run: timeJustCopied, sizes: [10_000] },
};
