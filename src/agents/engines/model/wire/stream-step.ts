import type { LanguageModelV3StreamPart } from '@ai-sdk/provider';
import { type Deadline, withDeadline } from '../../../../base/deadline.ts';
import type { Settings } from '../../../../base/settings/settings.ts';
import { withCommas } from '../../../../base/text.ts';
import type { EngineEvent } from '../../../events.ts';
import { type Candidate, labelOf } from '../choose-model.ts';
import { contextWindow } from '../context-window.ts';
import type { ModelTurn } from '../conversation.ts';
import { isLocal } from '../place.ts';
import { AnswerText, type Voice } from './answer-text.ts';
import { AssistantTurn, type ToolCall } from './assistant-turn.ts';
import type { Call } from './call.ts';
import { connect } from './connect.ts';
import { causeIn } from './error-body.ts';
import { Exchange } from './exchange.ts';
import { Fault } from './fault.ts';

/** What some chat-completions servers say in place of `stop`. */
const OTHER_WORDS_FOR_STOP = /^(stop|tool_calls|eos|eos_token|end_turn|stop_sequence|complete)$/i;
const EVENT_STREAM = /^\s*(data|event|id|retry)?:/;
/** About twice what any model may write in one turn, so only a loop gets here. */
const MOST_CHARS = 1_000_000;
/** Reasoning with no answer may last this many idle limits. */
const THINKING_LIMITS = 10;
const WAITING_NOTE_MS = 30_000;

type Finish = Extract<LanguageModelV3StreamPart, { type: 'finish' }>;
/** The last event of a plain chat-completions stream. */
type Chunk = { choices?: { finish_reason?: string }[]; error?: unknown } | undefined;

export interface StepRequest extends Call {
  /** How long the model may send nothing of substance. Keep-alives do not count. */
  idleSeconds: number | undefined;
  signal: AbortSignal;
  voice: Voice;
  emit(event: EngineEvent): void;
}

export interface Step {
  said: ModelTurn;
  calls: ToolCall[];
  /** The size of the prompt, if the provider gave it. */
  inputTokens: number | undefined;
}

/** An event with no part of the answer and no error, such as a ping or the usage alone. The library refuses it. */
function isAside(chunk: Chunk): boolean {
  return chunk !== undefined && !chunk?.choices && !chunk?.error && !causeIn(chunk);
}

function unfinished(
  candidate: Candidate,
  finish: Finish | undefined,
  done: boolean,
  window = Number.POSITIVE_INFINITY,
): Fault | undefined {
  const label = labelOf(candidate);
  const { unified, raw = '' } = finish?.finishReason ?? {};
  if (unified === 'stop' || unified === 'tool-calls' || OTHER_WORDS_FOR_STOP.test(raw)) return undefined;
  // Z.ai has words of its own for both.
  if (unified === 'content-filter' || raw === 'sensitive')
    return new Fault('final', `${label} stopped the answer with its content filter`);
  const namesWindow = /context_window|model_length/.test(raw);
  if (unified !== 'length' && !namesWindow)
    return done && !raw ? undefined : new Fault('passing', `${label} broke off its answer${raw && ` (${raw})`}`);
  const [input = 0, output = 0] = [finish?.usage.inputTokens.total, finish?.usage.outputTokens.total];
  // A shorter prompt helps only if it was the window that ended the answer.
  const isFull = namesWindow || input + output > window * 0.95;
  return new Fault(isFull ? 'long' : 'final', `${label} reached its length limit before the answer was complete`);
}

function usageOf(candidate: Candidate, model: string | undefined, { usage }: Finish): EngineEvent | undefined {
  const { total: input = 0, cacheRead: cached = 0, cacheWrite: cacheWritten = 0 } = usage.inputTokens;
  const output = usage.outputTokens.total ?? 0;
  if (input + output === 0) return undefined;
  const who = { provider: candidate.account.provider.slug, model: model || candidate.model.value };
  return { type: 'usage', input, output, cached, cacheWritten, ...who, local: isLocal(candidate) };
}

async function readStep(settings: Settings, request: StepRequest, idle: Deadline): Promise<Step> {
  const { candidate, idleSeconds, voice, emit } = request;
  const label = labelOf(candidate);
  const exchange = new Exchange(settings, idle.signal);
  const turn = new AssistantTurn();
  const answer = new AnswerText(voice);
  const thinkingSeconds = (idleSeconds ?? Number.POSITIVE_INFINITY) * THINKING_LIMITS;
  const started = process.uptime();
  let chars = 0;
  let writesCall = false;
  let model: string | undefined;
  let finish: Finish | undefined;
  let chunk: Chunk;
  /** The library forgets the finish reason when an aside follows it. */
  let reason: string | undefined;

  const waiting = setTimeout(() => {
    if (!answer.begun)
      emit({ type: 'note', text: `${label} ${chars > 0 ? 'is still at work' : 'has sent nothing yet'}.` });
  }, WAITING_NOTE_MS);
  try {
    for await (const part of await connect(settings, request, exchange)) {
      if (part.type === 'raw') chunk = part.rawValue as Chunk;
      reason = chunk?.choices?.[0]?.finish_reason || reason;
      // Whether these matter is decided below, by how the stream ended.
      if (part.type === 'error' && !isAside(chunk) && !/without a finish reason/.test(String(part.error)))
        throw part.error;
      if (part.type === 'response-metadata') model = part.modelId ?? model;
      if (part.type === 'finish')
        finish = { ...part, finishReason: { ...part.finishReason, raw: part.finishReason.raw ?? reason } };
      if (part.type === 'text-delta') answer.push(part.delta);
      turn.add(part);
      writesCall ||= part.type.startsWith('tool-');
      const size =
        'delta' in part ? part.delta.length : part.type.startsWith('tool-') ? JSON.stringify(part).length : 0;
      if (size > 0) {
        idle.restart();
        exchange.emptyBytes = 0;
      }
      chars += size;
      if (chars > MOST_CHARS)
        throw new Fault('final', `${label} wrote ${withCommas(MOST_CHARS)} characters without finishing its answer`);
      if (!answer.begun && !writesCall && process.uptime() - started > thinkingSeconds)
        throw new Fault('final', `${label} reasoned for ${thinkingSeconds} s without starting its answer`);
    }
  } finally {
    clearTimeout(waiting);
  }
  idle.signal.throwIfAborted();
  if (chars === 0 && exchange.start.trim() && !EVENT_STREAM.test(exchange.start)) throw exchange.start;
  const window = finish?.finishReason.unified === 'length' ? await contextWindow(settings, candidate) : undefined;
  const fault = unfinished(candidate, finish, exchange.done, window);
  if (!fault) answer.end(turn.calls.length > 0);
  const usage = finish && usageOf(candidate, model, finish);
  if (usage) emit(usage);
  if (fault) throw fault;
  if (!answer.begun && turn.calls.length === 0) throw new Fault('passing', `${label} gave an empty answer`);
  return { said: turn.turn(label), calls: turn.calls, inputTokens: finish?.usage.inputTokens.total };
}

/** One request to a model. Its tool calls are handed back, so that none runs before the turn is known to be whole. */
export function streamStep(settings: Settings, request: StepRequest): Promise<Step> {
  const { candidate, idleSeconds: seconds, signal } = request;
  return withDeadline({ seconds, late: 'idle', signal }, (idle) =>
    readStep(settings, request, idle).catch((error: unknown) => {
      if (idle.signal.reason === 'idle') throw new Fault('idle', `${labelOf(candidate)} sent nothing for ${seconds} s`);
      idle.abort(error);
      throw error;
    }),
  );
}
