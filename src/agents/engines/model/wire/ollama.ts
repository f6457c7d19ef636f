import type { LanguageModelV3Message, LanguageModelV3StreamPart } from '@ai-sdk/provider';
import * as v from 'valibot';
import type { Settings } from '../../../../base/settings/settings.ts';
import { randomId } from '../../../../base/text.ts';
import { estimateTokens } from '../../../tokens.ts';
import { contextWindow } from '../context-window.ts';
import { outputOf, textIn } from '../conversation.ts';
import { isLocal } from '../place.ts';
import { ollamaAddress } from '../served-models.ts';
import type { Call } from './call.ts';
import type { Exchange } from './exchange.ts';
import { tooLong } from './fault.ts';
import { bearer } from './http.ts';

// Only Ollama's own protocol can ask for a window. Its makers publish no provider for the AI SDK.

/** How far above the truth an estimate of tokens may be. */
const ESTIMATE_MARGIN = 1.3;

const callSchema = v.object({
  id: v.nullish(v.string()),
  function: v.object({ name: v.string(), arguments: v.unknown() }),
});
const lineSchema = v.object({
  error: v.optional(v.unknown()),
  message: v.nullish(
    v.object({
      content: v.nullish(v.string()),
      thinking: v.nullish(v.string()),
      tool_calls: v.nullish(v.array(callSchema)),
    }),
  ),
  done: v.nullish(v.boolean()),
  done_reason: v.nullish(v.string(), 'stop'),
  prompt_eval_count: v.optional(v.number()),
  eval_count: v.optional(v.number()),
});

function toOllama(message: LanguageModelV3Message): object[] {
  if (message.role === 'system') return [{ role: 'system', content: message.content }];
  if (message.role === 'tool') {
    return message.content
      .filter((part) => part.type === 'tool-result')
      .map((part) => ({
        role: 'tool',
        tool_name: part.toolName,
        tool_call_id: part.toolCallId,
        content: outputOf(part),
      }));
  }
  const calls = message.content.flatMap((part) =>
    part.type === 'tool-call'
      ? [{ id: part.toolCallId, function: { name: part.toolName, arguments: part.input } }]
      : [],
  );
  const thinking = textIn(message, 'reasoning') || undefined;
  return [{ role: message.role, content: textIn(message), thinking, tool_calls: calls.length > 0 ? calls : undefined }];
}

async function* linesIn(input: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let open = '';
  for await (const piece of input) {
    const [first = '', ...rest] = decoder.decode(piece, { stream: true }).split('\n');
    const lines = [open + first, ...rest];
    open = lines.pop() ?? '';
    yield* lines;
  }
  yield open;
}

async function* partsOf(input: AsyncIterable<Buffer>): AsyncGenerator<LanguageModelV3StreamPart> {
  for await (const text of linesIn(input)) {
    if (text.trim() === '') continue;
    const { error, message, done, done_reason: raw, ...counts } = v.parse(lineSchema, JSON.parse(text));
    if (error) yield { type: 'error', error };
    if (message?.thinking) yield { type: 'reasoning-delta', id: '', delta: message.thinking };
    if (message?.content) yield { type: 'text-delta', id: '', delta: message.content };
    for (const { id, function: called } of message?.tool_calls ?? []) {
      const input = JSON.stringify(called.arguments ?? {});
      yield { type: 'tool-call', toolCallId: id || `call_${randomId()}`, toolName: called.name, input };
    }
    if (!done) continue;
    yield {
      type: 'finish',
      finishReason: { unified: raw === 'stop' || raw === 'length' ? raw : 'other', raw },
      usage: {
        inputTokens: {
          total: counts.prompt_eval_count,
          noCache: undefined,
          cacheRead: undefined,
          cacheWrite: undefined,
        },
        outputTokens: { total: counts.eval_count, text: undefined, reasoning: undefined },
      },
    };
  }
}

export async function ollamaStream(
  settings: Settings,
  { candidate, apiKey, prompt, tools }: Call,
  exchange: Exchange,
): Promise<AsyncIterable<LanguageModelV3StreamPart>> {
  const window = isLocal(candidate) ? await contextWindow(settings, candidate) : undefined;
  const body = JSON.stringify({
    model: candidate.model.value,
    options: { num_ctx: window },
    // Left to itself, Ollama drops the oldest messages to fit, and the question with them.
    truncate: false,
    shift: false,
    tools: tools.map(({ name, description, inputSchema }) => ({
      type: 'function',
      function: { name, description, parameters: inputSchema },
    })),
    messages: prompt.flatMap(toOllama),
  });
  // Older releases do not know `truncate`.
  if (window && estimateTokens(body) > window * ESTIMATE_MARGIN)
    throw tooLong(candidate, `its window is ${window} tokens. Raise MODEL_CONTEXT_TOKENS if the model takes more`);
  const headers = { 'content-type': 'application/json', ...bearer(apiKey) };
  return partsOf(exchange.piecesOf(await exchange.post(ollamaAddress(candidate.account, 'chat'), headers, body)));
}
