import { toJsonSchema } from '@valibot/to-json-schema';
import { type FinishReason, type JSONSchema7, jsonSchema, type LanguageModel, type ModelMessage, streamText } from 'ai';
import type { EngineEvent } from '../../events.ts';
import type { Tool } from '../../tools/tool.ts';
import { AnswerStart } from './answer-start.ts';
import { Fault } from './fault.ts';

// The library would print its warnings in the middle of an answer.
globalThis.AI_SDK_LOG_WARNINGS = false;

/** What some chat-completions servers say in place of `stop`. */
const OTHER_WORDS_FOR_STOP = /^(eos|eos_token|end_turn|stop_sequence|complete)$/i;

export interface StepRequest {
  system: string;
  messages: ModelMessage[];
  tools: Tool[];
  signal: AbortSignal;
  emit(event: EngineEvent): void;
}

export interface Step {
  /** The model's turn, with the signatures that its provider wants back. */
  said: ModelMessage[];
  calls: { toolCallId: string; toolName: string; input: unknown }[];
}

function unfinished(label: string, reason: FinishReason | undefined, raw = ''): Fault | undefined {
  if (reason === 'stop' || reason === 'tool-calls' || OTHER_WORDS_FOR_STOP.test(raw)) return undefined;
  if (reason === 'length')
    return new Fault('final', `${label} reached its length limit before the answer was complete`);
  if (reason === 'content-filter') return new Fault('final', `${label} stopped the answer with its content filter`);
  return new Fault('passing', `${label} broke off its answer${raw && ` (${raw})`}`);
}

function declared({ description, input }: Tool): { description: string; inputSchema: ReturnType<typeof jsonSchema> } {
  const { $schema: _dialect, ...schema } = toJsonSchema(input, { errorMode: 'ignore' });
  return { description, inputSchema: jsonSchema(schema as JSONSchema7) };
}

function toSendBack(message: ModelMessage): ModelMessage[] {
  // The library answers a malformed call by itself. The toolbox does that for all calls alike.
  if (message.role !== 'assistant') return [];
  if (typeof message.content === 'string') return [message];
  // Anthropic refuses a blank text block, even one of its own.
  const content = message.content.filter((part) => part.type !== 'text' || part.text.trim() || part.providerOptions);
  return [{ ...message, content }];
}

/** One request to a model. Its tool calls are handed back, so that none runs before the turn is known to be whole. */
export async function streamStep(model: LanguageModel, label: string, request: StepRequest): Promise<Step> {
  const { system, messages, tools, signal, emit } = request;
  const stop = new AbortController();
  const result = streamText({
    model,
    system,
    messages,
    tools: tools.length > 0 ? Object.fromEntries(tools.map((tool) => [tool.name, declared(tool)])) : undefined,
    abortSignal: AbortSignal.any([signal, stop.signal]),
    maxRetries: 0,
    // OpenAI's Responses API keeps conversations unless told not to.
    providerOptions:
      typeof model !== 'string' && model.provider === 'openai.responses' ? { openai: { store: false } } : {},
    // Errors are also parts of the stream. Without this they are printed, stack and all.
    onError: () => {},
  });
  const calls: Step['calls'] = [];
  let fault = unfinished(label, undefined);
  const start = new AnswerStart();
  const say = (text: string): void => {
    if (text) emit({ type: 'text', text });
  };
  try {
    for await (const part of result.fullStream) {
      if (part.type === 'error') throw part.error;
      if (part.type === 'tool-call') calls.push(part);
      if (part.type === 'text-delta') say(start.push(part.text));
      if (part.type === 'finish-step') {
        const { inputTokens: input = 0, outputTokens: output = 0 } = part.usage;
        if (input + output > 0) emit({ type: 'usage', input, output });
        fault = unfinished(label, part.finishReason, part.rawFinishReason);
      }
    }
    signal.throwIfAborted();
    if (fault) throw fault;
    say(start.flush());
    if (!start.begun && calls.length === 0) throw new Fault('passing', `${label} gave an empty answer`);
    return { said: (await result.response).messages.flatMap(toSendBack), calls };
  } finally {
    stop.abort();
  }
}
