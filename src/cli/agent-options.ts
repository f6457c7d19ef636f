import type { AgentNames } from '../agents/agent.ts';
import { Refusal } from '../base/refusal.ts';
import type { Call, Option } from './call.ts';

export const AGENT_OPTIONS = {
  agent: { value: 'AGENT', help: 'One of your agents, or claude, codex, gemini or opencode' },
  model: { value: 'MODEL', help: 'The model, such as anthropic:claude-sonnet-5-5' },
} satisfies Record<string, Option>;

export function agentNamesIn(call: Call): AgentNames {
  const [agent, model] = ['agent', 'model'].map((name) => {
    const value = call.option(name)?.trim();
    if (value === '') throw new Refusal('usage', `--${name} needs a name`);
    return value;
  });
  return { agent, model };
}
