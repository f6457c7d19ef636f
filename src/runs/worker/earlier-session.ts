import type { EngineRequest } from '../../agents/engines/engine.ts';
import type { Context } from '../../base/context.ts';
import { readLog } from '../../base/files/event-log.ts';
import type { Run } from '../run.ts';
import type { LoggedEvent } from '../run-events.ts';
import { runPath } from '../run-store.ts';

/** The coding agent's own session that has all of the run's earlier attempts, if there is one. */
export function earlierSession(context: Context, { id, agent, attempt }: Run): EngineRequest['session'] {
  if (agent?.engine.kind !== 'acp' || attempt.follow_up === undefined) return undefined;
  let session: EngineRequest['session'];
  let isSameAgent = false;
  for (const event of readLog<LoggedEvent>(runPath(context.settings.paths.subagents, id, 'log'))) {
    if (event.type === 'start') isSameAgent = event.engine === agent.label;
    if (!isSameAgent) session = undefined;
    else if (event.type === 'session') session = { id: event.id, cost: 0 };
    else if (event.type === 'usage' && session) session.cost += event.cost ?? 0;
  }
  return session;
}
