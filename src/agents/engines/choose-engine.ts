import { Refusal } from '../../base/refusal.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { Engine } from './engine.ts';
import { fishEngine } from './fish-engine.ts';
import { commandEngine } from './program-engine.ts';

/** The first engine that is set up. Choosing loads no model library: that waits until the engine runs. */
export async function chooseEngine(settings: Settings, work: 'answer' | 'subagent'): Promise<Engine> {
  const command = settings.variables.text('AGENT_COMMAND');
  if (command) return commandEngine(settings, command);

  const { chooseModel, labelOf } = await import('./model/choose-model.ts');
  const choice = await chooseModel(settings);
  if (choice.candidates[0]) {
    return {
      label: labelOf(choice.candidates[0]),
      reason: choice.reason,
      takesMessages: true,
      run: async (request) => (await import('./model/run-model.ts')).runModel(settings, choice, request),
    };
  }

  const fish = work === 'subagent' && (await fishEngine(settings));
  if (fish) return fish;
  throw new Refusal(
    'no_engine',
    `no engine is set up${choice.reason && ` (${choice.reason})`}`,
    `Add one line to ${settings.paths.config}/.env, such as AGENT_COMMAND="claude -p" or ANTHROPIC_API_KEY=… (or OPENAI_, GEMINI_, GROQ_, OPENROUTER_), or start Ollama with a model.`,
  );
}
