import { setTimeout as delay } from 'node:timers/promises';
import type { LanguageModelV3FunctionTool } from '@ai-sdk/provider';
import type { Settings } from '../../../base/settings/settings.ts';
import type { EngineEvent } from '../../events.ts';
import { estimateTokens } from '../../tokens.ts';
import type { Meter } from '../../usage/meter.ts';
import type { Tokens } from '../../usage/prices.ts';
import { EngineFailure } from '../engine.ts';
import type { Setting } from './account.ts';
import { type Candidate, labelOf, type ModelChoice } from './choose-model.ts';
import { type ModelTurn, promptOf, withCacheMarks } from './conversation.ts';
import { calleeOf, isClaude, isLocal } from './place.ts';
import type { SystemPrompt } from './system-prompt.ts';
import { Rejection } from './wire/exchange.ts';
import { Fault, faultOf } from './wire/fault.ts';
import { type Step, type StepRequest, streamStep } from './wire/stream-step.ts';

const RETRY_MS = [500, 2000];
const TEMPORARY: Fault['kind'][] = ['rate', 'passing', 'idle'];
const LONGEST_WAIT_MS = 60_000;
const IDLE_SECONDS = 120;
/** Failures that are not billed, even when they arrive inside a 200 stream, as OpenAI's do. */
const UNBILLED: Fault['kind'][] = ['down', 'key', 'credit', 'rate', 'model', 'long'];

/** The input for a model's next step. */
export interface Conversation {
  system: SystemPrompt;
  tools: LanguageModelV3FunctionTool[];
  /** The turns, made to fit this model. */
  turnsFor(candidate: Candidate): Promise<ModelTurn[]>;
  /** Makes the turns shorter after an overflow, and returns whether it could. */
  overflowed(candidate: Candidate, window: number | undefined): Promise<boolean>;
}

export type Listener = Pick<StepRequest, 'signal' | 'voice' | 'emit'> & { meter: Meter };

/** Calls a model for each step, with retries, key rotation and fallback models. It stays with what last worked. */
export class ModelCaller {
  #candidates: Candidate[];
  /** Keys by provider. A rejected key is dropped, and a rate-limited one goes to the back. */
  readonly #keys = new Map<string, Setting[]>();
  /** The models that have rejected tools, or their own reasoning, and are not sent those again. */
  readonly #refuses = { tools: new Set<Candidate>(), reasoning: new Set<Candidate>() };
  /** Whether the current step has streamed any text. After that, a retry would repeat it. */
  #spoke = false;

  constructor(
    private readonly settings: Settings,
    private readonly choice: Pick<ModelChoice, 'candidates' | 'fallsBack'>,
    private readonly listener: Listener,
  ) {
    this.#candidates = choice.candidates;
  }

  /** The model that answered last, or that will be asked first. */
  get current(): Candidate {
    return (this.#candidates[0] ?? this.choice.candidates[0]) as Candidate;
  }

  async step(conversation: Conversation): Promise<Step> {
    this.#spoke = false;
    const faults: Fault[] = [];
    for (let candidate = this.#candidates[0]; candidate; candidate = this.#candidates[0]) {
      const result = await this.#callWithRetries(candidate, conversation);
      if (!(result instanceof Fault)) return result;
      if (this.#spoke) throw new EngineFailure(result.message);
      // If several models are missing, report only the first, which is the one that the user chose.
      if (this.choice.fallsBack || result.kind !== 'model' || faults.length === 0) faults.push(result);
      this.#candidates = this.#candidatesAfter(candidate, result);
      const [next] = this.#candidates;
      if (next) this.#note(result, `Trying ${labelOf(next)}.`);
    }
    const wasTooLong = faults.some(({ kind }) => kind === 'long');
    throw new EngineFailure(faults.map(({ message }) => message).reduce(sentences), 1, wasTooLong);
  }

  #candidatesAfter(failed: Candidate, { kind }: Fault): Candidate[] {
    const rest = this.#candidates.slice(1);
    if (!this.choice.fallsBack) return kind === 'model' ? rest : [];
    const wholeProvider = kind === 'key' || kind === 'credit' || kind === 'down';
    return rest.filter(({ account }) => !wholeProvider || account.provider !== failed.account.provider);
  }

  /** Calls one model until it answers, or fails in a way that no retry can help. */
  async #callWithRetries(candidate: Candidate, conversation: Conversation): Promise<Step | Fault> {
    const keys = this.#keysOf(candidate);
    let untriedKeys = keys.length - 1;
    let retries = 0;
    let idleSeconds = this.settings.variables.seconds('MODEL_IDLE_SECONDS', isLocal(candidate) ? 0 : IDLE_SECONDS);
    const asFault = (error: unknown): Fault => {
      this.listener.signal.throwIfAborted();
      return faultOf(error, candidate, keys[0], this.settings.secrets);
    };
    for (;;) {
      const turns = await conversation.turnsFor(candidate);
      const result = await this.#request(candidate, keys[0], { ...conversation, turns, idleSeconds }).catch(asFault);
      if (!(result instanceof Fault)) return result;
      const { kind, stated } = result;

      if (kind === 'long' && (await conversation.overflowed(candidate, stated.window))) {
        if (this.#spoke) this.#retract();
        continue;
      }
      if (this.#spoke) return result;
      if (this.#dropRejectedFeature(candidate, result, conversation)) continue;
      if (keys.length > 1 && (kind === 'key' || kind === 'credit' || (kind === 'rate' && untriedKeys > 0))) {
        untriedKeys--;
        const failed = keys.splice(0, 1);
        if (kind === 'rate') keys.push(...failed);
        this.#note(result, 'Trying the next key.');
        continue;
      }

      const usualWait = RETRY_MS[retries++];
      if (!TEMPORARY.includes(kind) || usualWait === undefined) return result;
      const wait = stated.waitMs ?? usualWait;
      const seconds = Number((wait / 1000).toFixed(1));
      if (wait > LONGEST_WAIT_MS) return new Fault(kind, sentences(result.message, `Try again in ${seconds} s.`));
      // Some models think without streaming anything, and would time out at the same point again.
      if (kind === 'idle') idleSeconds *= 2;
      this.#note(result, `Trying again in ${seconds} s.`);
      await delay(wait, undefined, { signal: this.listener.signal });
    }
  }

  #keysOf({ account }: Candidate): Setting[] {
    const keys = this.#keys.get(account.provider.slug) ?? [...account.keys];
    this.#keys.set(account.provider.slug, keys);
    return keys;
  }

  /** Stops sending tools or reasoning to a model that has just rejected them. False if that changes nothing. */
  #dropRejectedFeature(candidate: Candidate, { kind }: Fault, { tools }: Conversation): boolean {
    if (kind !== 'reasoning' && kind !== 'tools') return false;
    if (this.#refuses[kind].has(candidate) || (kind === 'tools' && tools.length === 0)) return false;
    this.#refuses[kind].add(candidate);
    const text = `${labelOf(candidate)} cannot use tools, so it answers without them.`;
    if (kind === 'tools') this.listener.emit({ type: 'note', text });
    return true;
  }

  async #request(
    candidate: Candidate,
    key: Setting | undefined,
    asked: Pick<Conversation, 'system' | 'tools'> & { turns: ModelTurn[]; idleSeconds: number },
  ): Promise<Step> {
    if (key && /[^ -~]/.test(key.value)) {
      throw new Fault('key', `the key has a character that no key has. Change ${key.variable}.`);
    }
    const tools = this.#refuses.tools.has(candidate) ? [] : asked.tools;
    const hasTools = tools.length > 0;
    const reader = this.#refuses.reasoning.has(candidate) ? undefined : labelOf(candidate);
    const system = hasTools ? asked.system.withTools : asked.system.withoutTools;
    const prompt = promptOf(system, asked.turns, { reader, tools: hasTools });
    let said = 0;
    const say = (text: string): void => {
      said += estimateTokens(text);
      this.#say(text);
    };
    const request = {
      signal: this.listener.signal,
      candidate,
      apiKey: key?.value,
      prompt: isClaude(labelOf(candidate)) ? withCacheMarks(prompt, hasTools) : prompt,
      tools,
      idleSeconds: asked.idleSeconds || undefined,
      voice: { say, retract: (): void => this.#retract() },
    };
    const guessTokens = (): Tokens => ({ input: estimateTokens(JSON.stringify([prompt, tools])), output: said });
    return this.#metered(request, guessTokens);
  }

  #metered(request: Omit<StepRequest, 'emit'>, guessTokens: () => Tokens): Promise<Step> {
    const { candidate } = request;
    return this.listener.meter.record(
      calleeOf(candidate),
      (call) => {
        const emit = (event: EngineEvent): void => {
          if (event.type === 'usage') call.report(event);
          this.listener.emit(event);
        };
        return streamStep(this.settings, { ...request, emit }).catch((error: unknown) => {
          const { kind } = faultOf(error, candidate, undefined, []);
          if (error instanceof Rejection || (UNBILLED.includes(kind) && !this.#spoke)) call.refused();
          throw error;
        });
      },
      guessTokens,
    );
  }

  #say(text: string): void {
    this.#spoke = true;
    this.listener.voice.say(text);
  }

  #retract(): void {
    this.#spoke = false;
    this.listener.voice.retract();
  }

  #note(fault: Fault, next: string): void {
    this.listener.emit({ type: 'note', text: sentences(fault.message, next) });
  }
}

function sentences(first: string, second: string): string {
  return `${first.replace(/\.$/, '')}. ${second}`;
}
