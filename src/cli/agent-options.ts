import type { AgentNames } from '../agents/agent.ts';
import { Refusal } from '../base/refusal.ts';
import { parseDuration } from '../base/time.ts';
import type { Call, Option } from './call.ts';

export const AGENT_OPTIONS = {
  agent: { value: 'AGENT', help: 'One of your agents, or claude, codex, gemini or opencode' },
  model: { value: 'MODEL', help: 'The model, such as anthropic:claude-sonnet-5-5' },
} satisfies Record<string, Option>;

function nameOption(call: Call, option: string): string | undefined {
  const name = call.option(option)?.trim();
  if (name === '') throw new Refusal('usage', `--${option} needs a name`);
  return name;
}

export function agentNamesIn(call: Call): AgentNames {
  return { agent: nameOption(call, 'agent'), model: nameOption(call, 'model') };
}

/** In seconds, which is also the unit of a bare number. */
export function timeoutIn(call: Call): number | undefined {
  const text = call.option('timeout');
  return text === undefined ? undefined : parseDuration(text, 's');
}
