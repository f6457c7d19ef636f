import type { EngineRequest } from '../../agents/engines/engine.ts';
import type { Context } from '../../base/context.ts';
import { locateSession } from '../../chats/session-store.ts';
import { readRunLog } from '../record/run-log.ts';
import { runPath } from '../record/run-store.ts';
import { attachedChat, type Run } from '../run.ts';

/** The coding agent's own session that has all of the run's earlier attempts, if there is one. */
export function earlierSession(context: Context, run: Run): EngineRequest['session'] {
  const { id, agent, attempt } = run;
  if (agent?.engine.kind !== 'acp' || attempt.follow_up === undefined) return undefined;
  // A session remembers the chat as its attempt found it, so one from before a reset, prune or delete is left behind.
  const chat = attachedChat(run);
  const stored = chat && locateSession(context.settings.paths.sessions, chat).value;
  const clearedAt = Math.max(stored?.reset_at ?? 0, stored?.pruned_at ?? 0, run.detached ?? 0);
  let session: EngineRequest['session'];
  let isUsable = false;
  for (const event of readRunLog(runPath(context.settings.paths.subagents, id, 'log'))) {
    if (event.type === 'start') isUsable = event.engine === agent.label && event.ts > clearedAt;
    if (!isUsable) session = undefined;
    else if (event.type === 'session') session = { id: event.id, cost: 0 };
    else if (event.type === 'usage' && session) session.cost += event.cost ?? 0;
  }
  return session;
}
