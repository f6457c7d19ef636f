import { Refusal } from '../domain/refusal.ts';
import type { Settings } from '../system/settings.ts';
import type { Engine } from './engine.ts';
import { commandEngine } from './program-engine.ts';

/** The first engine that is set up. Choosing loads no model library: that waits until the engine runs. */
export async function chooseEngine(settings: Settings, _work: 'answer' | 'subagent'): Promise<Engine> {
  const command = settings.variables.text('AGENT_COMMAND');
  if (command) return commandEngine(settings, command);
  throw new Refusal(
    'no_engine',
    'no engine is set up',
    `Add one line to ${settings.paths.config}/.env, such as AGENT_COMMAND="claude -p" or ANTHROPIC_API_KEY=…, or start Ollama.`,
  );
}
