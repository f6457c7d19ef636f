import { timeActions } from './actions.ts';
import { timeCodingAgent } from './coding-agent.ts';
import { judgeCommands, timeCommands } from './commands.ts';
import { judgeCosts } from './costs.ts';
import { measureHistory } from './history.ts';
import { timeIsolation } from './isolation.ts';
import { timeKeys, timeLargeLog, timeStreams } from './keys.ts';
import { measureLongTasks } from './long-tasks.ts';
import { timeMcp } from './mcp.ts';
import { timeOutbox } from './outbox.ts';
import { judgeQueue } from './queue.ts';
import type { Part } from './report.ts';
import { timeLargeDiff } from './review.ts';
import { timeSandbox } from './sandbox.ts';
import { timeJustCopied, timeStart } from './start.ts';
import { timeTranscript } from './transcript.ts';
import { measureIdle, measureMemory, timeSearch, timeWrites } from './watching.ts';
import { measureWebhookMemory, timeWebhook } from './webhook.ts';

/** In running order: those that need a store at rest come first. `only` spares a full run the slow ones' repeats. */
export const PARTS: Record<string, { run: Part; only?: number[] }> = {
  idle: { run: measureIdle, only: [10_000] },
  start: { run: timeStart },
  keys: { run: timeKeys },
  search: { run: timeSearch },
  writes: { run: timeWrites },
  log: { run: timeLargeLog, only: [10_000] },
  review: { run: timeLargeDiff, only: [10] },
  streams: { run: timeStreams, only: [10, 10_000] },
  memory: { run: measureMemory },
  targets: { run: judgeCommands },
  commands: { run: timeCommands },
  actions: { run: timeActions },
  mcp: { run: timeMcp },
  webhook: { run: timeWebhook, only: [10, 10_000] },
  sandbox: { run: timeSandbox, only: [10] },
  isolation: { run: timeIsolation, only: [10] },
  'webhook-memory': { run: measureWebhookMemory, only: [10_000] },
  outbox: { run: timeOutbox, only: [10, 10_000] },
  queue: { run: judgeQueue, only: [10] },
  acp: { run: timeCodingAgent, only: [10] },
  'long-tasks': { run: measureLongTasks, only: [10] },
  history: { run: measureHistory, only: [10] },
  transcript: { run: timeTranscript, only: [10] },
  usage: { run: judgeCosts, only: [10] },
  copied: { run: timeJustCopied },
};
