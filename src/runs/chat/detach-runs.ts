import type { Context } from '../../base/context.ts';
import type { Chat } from '../../chats/chat.ts';
import { listSubagents } from '../list-subagents.ts';
import { updateRun } from '../record/run-store.ts';
import { isAttachedTo } from '../run.ts';

/** Makes runs forget a chat. They keep their own task and result. Says whether there were any. */
export async function detachRuns(context: Context, chat: Chat): Promise<boolean> {
  const runs = listSubagents(context).items.filter((run) => isAttachedTo(run, chat));
  for (const { id } of runs) {
    await updateRun(context, id, (run) => ({
      ...run,
      session_channel: '',
      session_chat_id: '',
      detached: context.now(),
      send: undefined,
      posted: undefined,
    }));
  }
  return runs.length > 0;
}
