import type { LanguageModelV3Message, LanguageModelV3Prompt, LanguageModelV3ToolResultPart } from '@ai-sdk/provider';
import type { Message } from '../../events.ts';

/** A filler assistant turn between a tool result and a user message, for providers that demand alternation. */
export const AFTER_TOOLS = 'I have the results.';
const CACHE_MARK = { anthropic: { cacheControl: { type: 'ephemeral' } } };

/** A message as a model says or reads it. Unlike a chat's turn, it may hold reasoning, tool calls or their results. */
export type ModelTurn = Exclude<LanguageModelV3Message, { role: 'system' }> & {
  /** The model that said it. Only that one is sent its reasoning and signatures. */
  by?: string;
};
export type AssistantPart = Extract<ModelTurn, { role: 'assistant' }>['content'][number];

export function textTurn(role: 'user' | 'assistant', text: string): ModelTurn {
  return { role, content: [{ type: 'text', text: text.toWellFormed() }] };
}

/** Any role but `assistant` becomes a labelled user turn, so stored text never gets a system prompt's authority. */
export function turnsOf(messages: Message[]): ModelTurn[] {
  return messages
    .filter(({ text }) => text.trim() !== '')
    .map(({ role, text }) => {
      const speaker = role.toLowerCase() === 'assistant' ? 'assistant' : 'user';
      return textTurn(speaker, role.toLowerCase() === speaker ? text : `[${role}] ${text}`);
    });
}

export function resultTurn(call: { toolCallId: string; toolName: string }, ok: boolean, value: string): ModelTurn {
  const { toolCallId, toolName } = call;
  const output = { type: ok ? 'text' : 'error-text', value } as const;
  return { role: 'tool', content: [{ type: 'tool-result', toolCallId, toolName, output }] };
}

export function outputOf({ output }: LanguageModelV3ToolResultPart): string {
  return 'value' in output ? String(output.value) : '';
}

export function textIn({ content }: ModelTurn, type: 'text' | 'reasoning' = 'text'): string {
  return content.map((part) => (part.type === type ? part.text : '')).join('');
}

/** A turn as plain text, for a model that is given no tools and so cannot be sent tool calls or results. */
export function asPlainText(turn: ModelTurn): Message {
  const lines = turn.content.flatMap((part) => {
    if (part.type === 'tool-call') return `(Called ${part.toolName} with ${JSON.stringify(part.input)})`;
    if (part.type === 'tool-result') return outputOf(part);
    return part.type === 'text' ? part.text : [];
  });
  return { role: turn.role, text: lines.join('\n') };
}

/**
 * Adapts other models' turns for `reader`: drops their reasoning and signatures, and renames their tool calls to nine
 * alphanumerics, the one id format that every provider accepts.
 */
function forReader(turns: ModelTurn[], reader: string | undefined): ModelTurn[] {
  let renamed: string[] = [];
  let count = 0;
  const rename = <Part extends object>(part: Part, toolCallId: string | undefined): Part =>
    toolCallId ? { ...part, toolCallId } : part;
  return turns.map((turn): ModelTurn => {
    // Results come in the order of their calls.
    if (turn.role === 'tool')
      return { role: 'tool', content: turn.content.map((part) => rename(part, renamed.shift())) };
    if (turn.role === 'user' || (reader && turn.by === reader)) return turn;
    renamed = [];
    const content = turn.content.flatMap(({ providerOptions: _signatures, ...part }): AssistantPart[] => {
      if (part.type !== 'tool-call') return part.type === 'text' && part.text.trim() ? [part] : [];
      renamed.push(`call${String(count++).padStart(5, '0')}`);
      return [rename(part, renamed.at(-1))];
    });
    return { role: 'assistant', content };
  });
}

function isPlain({ content }: ModelTurn): boolean {
  return content.every(({ type }) => type === 'text');
}

/** Starts with the user and then alternates, which the strictest providers demand. */
function alternating(turns: ModelTurn[]): ModelTurn[] {
  const sent: ModelTurn[] = [];
  for (const turn of turns) {
    const last = sent.at(-1);
    if (last?.role === 'tool' && turn.role === 'tool') {
      sent[sent.length - 1] = { role: 'tool', content: [...last.content, ...turn.content] };
    } else if (last?.role === turn.role && turn.role !== 'tool' && isPlain(last) && isPlain(turn)) {
      sent[sent.length - 1] = textTurn(turn.role, `${textIn(last)}\n\n${textIn(turn)}`);
    } else {
      if (!last && turn.role === 'assistant') sent.push(textTurn('user', '[The conversation so far follows.]'));
      if (last?.role === 'tool' && turn.role === 'user') sent.push(textTurn('assistant', AFTER_TOOLS));
      sent.push(turn);
    }
  }
  return sent;
}

/** What one model is sent. `reader` is the model whose own reasoning goes back to it. */
export function promptOf(
  system: string,
  turns: ModelTurn[],
  to: { reader?: string; tools: boolean },
): LanguageModelV3Prompt {
  const sent = to.tools ? forReader(turns, to.reader) : turnsOf(turns.map(asPlainText));
  return [{ role: 'system', content: system }, ...alternating(sent)];
}

/**
 * Claude caches only up to a breakpoint, and allows four. We mark the system message, the end of the chat's history,
 * and the ends of the previous request and this one. Without tools there is no next step, so the last two would only
 * add the cache-write fee.
 */
export function withCacheMarks(prompt: LanguageModelV3Prompt, tools: boolean): LanguageModelV3Prompt {
  const question = prompt.findLastIndex(({ role }) => role === 'user');
  const last = prompt.length - 1;
  const marks = [0, question - 1, ...(tools ? [last, Math.max(question, last - 2)] : [])];
  return prompt.map((message, index) =>
    marks.includes(index) ? { ...message, providerOptions: { ...message.providerOptions, ...CACHE_MARK } } : message,
  );
}
