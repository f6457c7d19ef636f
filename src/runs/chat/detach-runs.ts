import type { Context } from '../../base/context.ts';
import { type Chat, chatIdentity } from '../../chats/chat.ts';
import { listSubagents } from '../list-subagents.ts';
import { updateRun } from '../record/run-store.ts';
import { attachedChat, type Run } from '../run.ts';

/** Makes runs forget a chat. They keep their own task and result. Says whether there were any. */
export async function detachRuns(context: Context, chat: Chat): Promise<boolean> {
  const isAttached = (run: Run): boolean => {
    const attached = attachedChat(run);
    return attached !== undefined && chatIdentity(attached) === chatIdentity(chat);
  };
  const runs = listSubagents(context).items.filter(isAttached);
  for (const { id } of runs) {
    await updateRun(context.settings.paths.subagents, id, context.now(), (run) => ({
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
