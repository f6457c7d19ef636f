import type { Settings } from '../base/settings/settings.ts';
import type { Agent } from './agent.ts';
import { contextWindow } from './engines/model/context-window.ts';
import { restoreChoice } from './engines/restore-choice.ts';

/** The context window of an agent's model. Undefined for a program, and for a model whose window is unknown. */
export async function agentWindow(settings: Settings, { engine, reason }: Agent): Promise<number | undefined> {
  const [first] = engine.kind === 'model' ? restoreChoice(settings, engine, reason).candidates : [];
  return first && contextWindow(settings, first);
}
