import { resolveAgent } from '../../agents/resolve-agent.ts';
import type { Context } from '../../base/context.ts';
import { isRefusal } from '../../base/refusal.ts';
import { changeChat } from '../change-chat.ts';
import type { Chat } from '../chat.ts';
import { admitTitle } from '../push-turn.ts';
import type { Session } from '../session.ts';

/** An absent field is left as it is, and an empty one is cleared. */
export type ChatSettings = Partial<Record<'title' | 'agent' | 'model', string>>;

/** Sets a chat's title, agent or model. The chat need not exist yet. */
export async function setSession(context: Context, chat: Chat, given: ChatSettings): Promise<Session> {
  const { settings } = context;
  const title = admitTitle(context, chat, given.title);
  const chosen = { agent: given.agent?.trim(), model: given.model?.trim() };
  if (chosen.agent || chosen.model) {
    await resolveAgent(settings, { work: 'answer', asker: 'person', chat, chosen }).catch((error) => {
      // An agent with no engine of its own is a valid choice, even before any engine is set up.
      if (chosen.model || !isRefusal(error, 'no_engine')) throw error;
    });
  }
  const { session } = await changeChat(context, chat, (open) => {
    const old = open.session;
    open.session = {
      ...old,
      title: given.title === undefined ? old.title : title,
      title_fixed: (given.title === undefined ? old.title_fixed : title !== '') || undefined,
      agent: (chosen.agent ?? old.agent) || undefined,
      model: (chosen.model ?? old.model) || undefined,
    };
  });
  return session;
}
