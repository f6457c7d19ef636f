import type { Settings } from '../base/settings/settings.ts';
import type { Agent, AgentNames } from './agent.ts';
import { type ChatName, chatStanding } from './chat-standing.ts';
import { engineOfModel, engineOfVariables } from './engines/choose-engine.ts';

export interface AgentQuery {
  work: 'answer' | 'subagent';
  /** Who starts the work. A `program` is an MCP client, or a model that delegates. */
  asker: 'person' | 'webhook' | 'program';
  chat?: ChatName;
  /** From `--agent` and `--model`. */
  chosen?: AgentNames;
  /** What `session set` stored for the chat. */
  stored?: AgentNames;
}

/** Decides what answers. It loads no model library: that waits until the agent runs. */
export async function resolveAgent(settings: Settings, query: AgentQuery): Promise<Agent> {
  const standing = query.chat && chatStanding(settings, query.chat);
  const guest = query.asker === 'webhook' && standing !== 'owner';
  const model = query.chosen?.model ?? query.stored?.model;
  const engine = model
    ? await engineOfModel(settings, { value: model, variable: '--model' })
    : await engineOfVariables(settings, guest ? 'guest' : query.work);
  return { ...engine, guest: guest || undefined };
}
