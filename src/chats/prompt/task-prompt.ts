import type { Agent } from '../../agents/agent.ts';
import { chatStanding } from '../../agents/chat-standing.ts';
import type { Background, EngineRequest } from '../../agents/engines/engine.ts';
import type { Context } from '../../base/context.ts';
import { isRefusal } from '../../base/refusal.ts';
import type { Chat } from '../chat.ts';
import { buildPrompt } from './build-prompt.ts';
import { type Memory, readMemory } from './memory.ts';

export interface TaskPrompt extends Pick<EngineRequest, keyof Background | 'refit' | 'message'> {
  /** What goes before the task for a program: empty, or ending in a blank line. */
  preamble: string;
}

interface TaskOrder {
  chat?: Chat;
  agent: Agent;
  task: string;
  runId: string;
  /** Its result goes to the chat's bridge. */
  sends?: boolean;
}

/** A result may repeat what its run was told, so only one that will itself be private draws on private turns. */
function memoryOf(context: Context, chat: Chat, sends?: boolean): Memory | undefined {
  try {
    return readMemory(context, chat, !sends && chatStanding(context.settings, chat) === 'guest');
  } catch (error) {
    // Run without context. The damaged file is backed up when the result is posted.
    if (isRefusal(error, 'damaged')) return undefined;
    throw error;
  }
}

/** A sub-agent's task, with context from its chat. Its own earlier results are left out, as its log supplies them. */
export async function taskPrompt(
  context: Context,
  { chat, agent, task, runId, sends }: TaskOrder,
): Promise<TaskPrompt> {
  const whole = chat && context.settings.sessions.enabled ? memoryOf(context, chat, sends) : undefined;
  const turns = whole?.turns.filter((turn) => turn.run_id !== runId) ?? [];
  if (!whole || turns.length === 0) return { history: [], message: task, preamble: '' };
  const message = { role: 'user', text: task, author: 'person' };
  const { request, parts } = await buildPrompt(context, {
    agent,
    memory: { ...whole, turns },
    message,
    work: 'subagent',
  });
  const preamble = parts.map(({ name, text }) => (name === 'message' ? '' : `${text}\n\n`)).join('');
  const { history, preface, refit } = request;
  return { history, preface, refit, message: request.message, preamble };
}
