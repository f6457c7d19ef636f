import type { ClientContext, McpServer, NewSessionResponse } from '@agentclientprotocol/sdk/unstable';
import { explain } from '../../../base/refusal.ts';
import { EngineFailure, type EngineRequest } from '../engine.ts';
import type { KnownAgent } from './known-agents.ts';

/** What agents that we do not know tend to call the mode in which they ask. */
export const ASKING_MODES: readonly string[] = ['default', 'ask', 'read-only'];
const MOST_MODELS_NAMED = 20;

export interface Session extends NewSessionResponse {
  /** Whether it holds the earlier attempts. */
  loaded: boolean;
  /** The field that agents used before ACP had `configOptions`. */
  models?: { currentModelId?: string };
}

/** Loads the earlier attempt's session if possible. A new session gets the work so far in its prompt instead. */
export async function openSession(
  agent: ClientContext,
  { cwd, session, emit }: EngineRequest,
  mcpServers: McpServer[],
  canLoad: boolean,
): Promise<Session> {
  if (session && canLoad) {
    try {
      const loaded = await agent.request('session/load', { sessionId: session.id, cwd, mcpServers });
      return { ...loaded, sessionId: session.id, loaded: true };
    } catch (error) {
      emit({ type: 'note', text: `Its session could not be loaded (${explain(error).message}), so a new one starts.` });
    }
  }
  return { ...(await agent.request('session/new', { cwd, mcpServers })), loaded: false };
}

/** Says whether the agent will now ask before it acts. */
export async function enterAskingMode(
  agent: ClientContext,
  { sessionId, modes }: Session,
  known: KnownAgent | undefined,
): Promise<boolean> {
  // Its `askingEnv` has done that already.
  if (known && !known.askingMode) return true;
  const wanted = known ? [known.askingMode] : ASKING_MODES;
  const modeId = wanted.find((id) => modes?.availableModes.some((mode) => mode.id === id));
  if (modeId === undefined) return false;
  return agent.request('session/set_mode', { sessionId, modeId }).then(
    () => true,
    () => false,
  );
}

/** Switches to `model`, if one is named. Returns the model in use, if the agent reports it. */
export async function chooseAgentModel(
  agent: ClientContext,
  { sessionId, configOptions, models }: Session,
  model: string | undefined,
): Promise<string | undefined> {
  const option = configOptions?.find(({ category }) => category === 'model');
  if (model === undefined) return option?.type === 'select' ? option.currentValue : models?.currentModelId;
  try {
    if (option) await agent.request('session/set_config_option', { sessionId, configId: option.id, value: model });
    else await agent.request('session/set_model', { sessionId, modelId: model });
    return model;
  } catch (error) {
    const offered =
      option?.type === 'select' ? option.options.flatMap((each) => ('group' in each ? each.options : each)) : [];
    const names = offered.slice(0, MOST_MODELS_NAMED).map(({ value }) => value);
    if (offered.length > names.length) names.push(`and ${offered.length - names.length} more`);
    const others = names.length > 0 ? `. It has: ${names.join(', ')}.` : '';
    throw new EngineFailure(`the agent cannot switch to the model ${model} (${explain(error).message})${others}`);
  }
}
