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
  // A session remembers the chat as it was then, so one from before a reset or a delete is left behind.
  const chat = attachedChat(run);
  const resetAt = (chat && locateSession(context.settings.paths.sessions, chat).value?.reset_at) ?? run.detached ?? 0;
  let session: EngineRequest['session'];
  let isSameAgent = false;
  for (const event of readRunLog(runPath(context.settings.paths.subagents, id, 'log'))) {
    if (event.type === 'start') isSameAgent = event.engine === agent.label;
    if (!isSameAgent) session = undefined;
    else if (event.type === 'session' && event.ts > resetAt) session = { id: event.id, cost: 0 };
    else if (event.type === 'usage' && session) session.cost += event.cost ?? 0;
  }
  return session;
}
