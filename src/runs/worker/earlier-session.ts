import type { EngineRequest } from '../../agents/engines/engine.ts';
import type { Context } from '../../base/context.ts';
import { locateSession } from '../../chats/session-store.ts';
import { readRunLog } from '../record/run-log.ts';
import { logPath } from '../record/run-store.ts';
import { attachedChat, type Run } from '../run.ts';

/** The coding agent's own session that has all of the run's earlier attempts, if there is one. */
export function earlierSession(context: Context, run: Run): EngineRequest['session'] {
  const { id, agent, attempt } = run;
  if (agent?.engine.kind !== 'acp' || attempt.follow_up === undefined) return undefined;
  // The agent's session contains the chat's turns, so one from before a reset or a delete must not be reused.
  const chat = attachedChat(run);
  const stored = chat && locateSession(context.settings.paths.sessions, chat).value;
  const clearedAt = Math.max(stored?.reset_at ?? 0, stored?.pruned_at ?? 0, run.detached ?? 0);
  let session: EngineRequest['session'];
  let isUsable = false;
  for (const event of readRunLog(logPath(context, id))) {
    if (event.type === 'start') isUsable = event.engine === agent.label && event.ts > clearedAt;
    if (!isUsable) session = undefined;
    else if (event.type === 'session') session = { id: event.id, cost: 0 };
    else if (event.type === 'usage' && session) session.cost += event.cost ?? 0;
  }
  return session;
}
