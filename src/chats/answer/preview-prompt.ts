import type { Agent } from '../../agents/agent.ts';
import { withInstructions } from '../../agents/engines/program-engine.ts';
import { instructionsFor } from '../../agents/engines/run-engine.ts';
import { estimateTokens } from '../../agents/tokens.ts';
import type { Context } from '../../base/context.ts';
import type { Prompt } from '../prompt/build-prompt.ts';
import { readMemory } from '../prompt/memory.ts';
import { agentFor, promptFor } from './answer-message.ts';
import type { Question } from './question.ts';

export interface PromptPreview {
  /** What would answer. */
  agent: string;
  budget: number;
  tokens: number;
  /** `all` counts the turns since the last reset that this asker's prompts may hold. */
  turns: { all: number; recent: number; recalled: number };
  parts: { name: string; text: string; tokens: number }[];
}

/** A model's system message, or what leads a program's prompt. */
async function openingOf(
  context: Context,
  agent: Agent,
  { asker, group }: Question,
  given: Prompt['request'],
): Promise<string> {
  const told = instructionsFor(agent, given.guidance);
  if (agent.engine.kind !== 'model') return withInstructions(told.instructions, '').trimEnd();
  const [{ systemPrompt }, { agentWindow }, { ASSUMED_WINDOW }] = await Promise.all([
    import('../../agents/engines/model/system-prompt.ts'),
    import('../../agents/agent-window.ts'),
    import('../../agents/engines/model/context-window.ts'),
  ]);
  // In a group others speak too, so even an owner chat's message gets no tools.
  const tools = agent.guest || (group && !asker) ? undefined : { allow: [], ownOnly: !asker };
  const idle = { job: '', signal: new AbortController().signal, emit: (): void => {} };
  const request = { ...given, ...told, ...idle, tools, cwd: context.cwd() };
  const window = async (): Promise<number> => (await agentWindow(context.settings, agent)) ?? ASSUMED_WINDOW;
  const system = await systemPrompt(context.settings, request, window);
  return tools ? system.withTools : system.withoutTools;
}

/** The prompt that a question would get, built by the same code as a real one. Stores nothing and calls no engine. */
export async function previewPrompt(context: Context, question: Question): Promise<PromptPreview> {
  const agent = await agentFor(context, question);
  const { enabled } = context.settings.sessions;
  const memory = enabled ? readMemory(context, question.chat, question.asker === 'person') : undefined;
  const { parts, request, budget, recent, recalled } = await promptFor(context, agent, question, memory);
  const group = question.group ?? memory?.session.group;
  const opening = await openingOf(context, agent, { ...question, group }, request);
  const all = [...(opening ? [{ name: 'instructions', text: opening }] : []), ...parts];
  const counted = all.map((part) => ({ ...part, tokens: estimateTokens(part.text) }));
  return {
    agent: agent.name ? `${agent.name} (${agent.label})` : agent.label,
    budget,
    tokens: counted.reduce((sum, { tokens }) => sum + tokens, 0),
    turns: { all: memory?.turns.length ?? 0, recent: recent.length, recalled: recalled.length },
    parts: counted,
  };
}
