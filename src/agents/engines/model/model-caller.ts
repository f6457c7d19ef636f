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
const LONGEST_WAIT_MS = 60_000;
const IDLE_SECONDS = 120;
/** These cost nothing, even when they come inside a stream, as OpenAI's do. */
const TURNED_DOWN: Fault['kind'][] = ['down', 'key', 'credit', 'rate', 'model', 'long'];

/** What a model is asked to go on from. */
export interface Conversation {
  system: SystemPrompt;
  tools: LanguageModelV3FunctionTool[];
  /** The turns, made to fit this model. */
  turnsFor(candidate: Candidate): Promise<ModelTurn[]>;
  /** Makes the turns shorter after an overflow, and says whether it could. */
  overflowed(candidate: Candidate, window: number | undefined): Promise<boolean>;
}

export type Listener = Pick<StepRequest, 'signal' | 'voice' | 'emit'> & { meter: Meter };

/** Gets one run's steps from a model, through retries, other keys and other models. It stays with what last worked. */
export class ModelCaller {
  #candidates: Candidate[];
  /** A key that is refused is dropped, and one that is only busy goes to the back. */
  readonly #keys = new Map<string, Setting[]>();
  /** What a model has turned down, and is not sent again. */
  readonly #refuses = { tools: new Set<Candidate>(), reasoning: new Set<Candidate>() };
  /** Whether the current step has shown text, after which no second try may add to it. */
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
      const result = await this.#insist(candidate, conversation);
      if (!(result instanceof Fault)) return result;
      if (this.#spoke) throw new EngineFailure(result.message);
      // Of several models that are missing, the user chose the first.
      if (this.choice.fallsBack || result.kind !== 'model' || faults.length === 0) faults.push(result);
      this.#candidates = this.#after(candidate, result);
      const [next] = this.#candidates;
      if (next) this.#note(result, `Trying ${labelOf(next)}.`);
    }
    const wasTooLong = faults.some(({ kind }) => kind === 'long');
    throw new EngineFailure(faults.map(({ message }) => message).reduce(sentences), 1, wasTooLong);
  }

  #after(failed: Candidate, { kind }: Fault): Candidate[] {
    const rest = this.#candidates.slice(1);
    if (!this.choice.fallsBack) return kind === 'model' ? rest : [];
    const wholeProvider = kind === 'key' || kind === 'credit' || kind === 'down';
    return rest.filter(({ account }) => !wholeProvider || account.provider !== failed.account.provider);
  }

  async #insist(candidate: Candidate, conversation: Conversation): Promise<Step | Fault> {
    const { provider } = candidate.account;
    const keys = this.#keys.get(provider.slug) ?? [...candidate.account.keys];
    this.#keys.set(provider.slug, keys);
    const waits = [...RETRY_MS];
    let untried = keys.length - 1;
    let idleSeconds = this.settings.variables.seconds('MODEL_IDLE_SECONDS', isLocal(candidate) ? 0 : IDLE_SECONDS);
    for (;;) {
      const turns = await conversation.turnsFor(candidate);
      const fault = await this.#request(candidate, keys[0], { ...conversation, turns, idleSeconds }).catch(
        (error: unknown) => {
          this.listener.signal.throwIfAborted();
          return faultOf(error, candidate, keys[0], this.settings.secrets);
        },
      );
      if (!(fault instanceof Fault)) return fault;
      const { kind, stated } = fault;
      if (kind === 'long' && (await conversation.overflowed(candidate, stated.window))) {
        if (this.#spoke) this.#retract();
      } else if (this.#spoke) {
        return fault;
      } else if (
        (kind === 'reasoning' || (kind === 'tools' && conversation.tools.length > 0)) &&
        !this.#refuses[kind].has(candidate)
      ) {
        this.#refuses[kind].add(candidate);
        const text = `${labelOf(candidate)} cannot use tools, so it answers without them.`;
        if (kind === 'tools') this.listener.emit({ type: 'note', text });
      } else if (keys.length > 1 && (kind === 'key' || kind === 'credit' || (kind === 'rate' && untried > 0))) {
        untried--;
        const failed = keys.splice(0, 1);
        if (kind === 'rate') keys.push(...failed);
        this.#note(fault, 'Trying the next key.');
      } else if ((kind === 'rate' || kind === 'passing' || kind === 'idle') && waits.length > 0) {
        const wait = stated.waitMs ?? waits[0] ?? 0;
        waits.shift();
        // Some models think in silence, and would be cut off at the same place again.
        if (kind === 'idle') idleSeconds *= 2;
        const seconds = Number((wait / 1000).toFixed(1));
        if (wait > LONGEST_WAIT_MS) return new Fault(kind, sentences(fault.message, `Try again in ${seconds} s.`));
        this.#note(fault, `Trying again in ${seconds} s.`);
        await delay(wait, undefined, { signal: this.listener.signal });
      } else return fault;
    }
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
          if (error instanceof Rejection || (TURNED_DOWN.includes(kind) && !this.#spoke)) call.refused();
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
