import type { Context } from '../base/context.ts';
import { randomId } from '../base/text.ts';
import { localStamp } from '../base/time.ts';
import type { Chat } from '../chats/chat.ts';
import type { Grant } from '../gates/approval.ts';
import { screenText } from '../gates/screen-text.ts';
import type { Run } from './run.ts';
import { createRun } from './run-store.ts';
import { admitTask, startAttempt } from './start-attempt.ts';

export interface Spawn {
  task: string;
  /** The chat whose context the run gets, and where its result goes. */
  chat?: Chat;
  allow?: Grant[];
  /** The folder to work in, when it is not the caller's. */
  cwd?: string;
  routineId?: string;
}

export async function spawnSubagent(context: Context, spawn: Spawn): Promise<Run> {
  const { chat, allow, cwd, routineId } = spawn;
  const task = admitTask(context, spawn.task);
  // The chat's name heads its context, so it reaches the model too.
  if (chat && context.settings.subagents.security) screenText(context, `${chat.channel} / ${chat.chatId}`);
  const id = randomId();
  const folder = cwd ?? context.cwd();
  return startAttempt(context, id, 1, async (fields) => {
    const now = context.now();
    const run: Run = {
      id,
      task,
      ...fields,
      session_channel: chat?.channel ?? '',
      session_chat_id: chat?.chatId ?? '',
      created: now,
      when: localStamp(now),
      updated: now,
      cwd: folder,
      allow: allow?.length ? allow : undefined,
      routine_id: routineId,
    };
    await createRun(context.settings.paths.subagents, run);
    return run;
  });
}
