import type { Context } from '../base/context.ts';
import { randomId } from '../base/text.ts';
import { sleep } from '../base/wait.ts';
import { deleteSubagent } from '../runs/delete-subagent.ts';
import { listSubagents } from '../runs/list-subagents.ts';
import { isActive, type Run, unreviewedChanges } from '../runs/run.ts';
import { type Spawn, spawnSubagent } from '../runs/spawn-subagent.ts';
import { callServer } from '../webhook/call-server.ts';
import { CHATS, type Exchange, LIVE, SMALL_TALK } from './chats.ts';
import { type Script, TASKS } from './scripts.ts';

const ENDED_RUNS_KEPT = 30;
const QUIET_SECONDS = 25;
const CHATS_PER_RUN = 5;

type Beat = (context: Context) => Promise<unknown>;

/** Posts a message to the webhook. Several tries imitate a bridge that retries after losing the response. */
function post({ chat, cue }: Exchange, tries = 1): Beat {
  return async (context) => {
    const body = { source: chat.channel, chat_id: chat.chatId, sender: chat.sender, text: cue, message_id: randomId() };
    for (let sent = 0; sent < tries; sent++) await callServer(context, '/v1/inbox', body);
  };
}

function spawn({ cue }: Script, options?: Partial<Spawn>): (context: Context) => Promise<Run> {
  return (context) => spawnSubagent(context, { task: cue, queue: true, ...options });
}

/** The fix waits for the visitor's approval, so the check stays queued for as long as they take. */
async function fixThenCheck(context: Context): Promise<void> {
  const fix = await spawn(TASKS.flakyTest)(context);
  await spawn(TASKS.fixedWaits, { after: [fix.id] })(context);
}

/** Chats and logs have limits of their own, but runs would pile up in a demo that is left open. */
async function dropOldRuns(context: Context): Promise<void> {
  const ended = listSubagents(context).items.filter((run) => !isActive(run) && !unreviewedChanges(run));
  for (const { id } of ended.slice(ENDED_RUNS_KEPT)) await deleteSubagent(context, id);
}

/** The first events, each with its delay after the one before. */
const OPENING: [seconds: number, Beat][] = [
  [0.3, fixThenCheck],
  [0.3, post(LIVE.question)],
  [0.7, spawn(TASKS.clicks, { isolate: true })],
  [2, spawn(TASKS.slowRedirects, { chat: CHATS.own })],
  [2, post(LIVE.silent)],
  [1, spawn(TASKS.apiReference)],
  [0.5, post(LIVE.retried, 2)],
  [1, post(LIVE.blocked)],
  [2, post(LIVE.failed)],
];

function* beats(): Generator<[seconds: number, Beat]> {
  yield* OPENING;
  const chores = [TASKS.todos, TASKS.releaseNotes, TASKS.slowRedirects];
  for (let count = 1; ; count++) {
    yield [QUIET_SECONDS, post(SMALL_TALK[count % SMALL_TALK.length] as Exchange)];
    if (count % CHATS_PER_RUN > 0) continue;
    yield [1, dropOldRuns];
    yield [1, spawn(chores[count % chores.length] as Script)];
  }
}

/** Never ends. */
export async function playStory(context: Context): Promise<void> {
  for (const [seconds, beat] of beats()) {
    await sleep(seconds * 1000);
    // The visitor may have stopped the webhook, or git may be missing. The story goes on without that beat.
    beat(context).catch(() => {});
  }
}
