import { setTimeout as delay } from 'node:timers/promises';
import type { ModelMessage } from 'ai';
import type { Settings } from '../../../base/settings/settings.ts';
import type { EngineEvent } from '../../events.ts';
import { EngineFailure } from '../engine.ts';
import type { Setting } from './account.ts';
import { type Candidate, labelOf, type ModelChoice } from './choose-model.ts';
import { connect } from './connect.ts';
import { systemPrompt, withoutToolParts } from './conversation.ts';
import { Fault, faultOf } from './fault.ts';
import { type Step, type StepRequest, streamStep } from './stream-step.ts';

const RETRY_MS = [500, 2000];
const LONGEST_WAIT_MS = 60_000;

type Call = Omit<StepRequest, 'system' | 'messages'> & { folder: string };

/** Gets one run's steps from a model, through retries, other keys and other models. It stays with what last worked. */
export class ModelCaller {
  #candidates: Candidate[];
  /** A key that is refused is dropped, and one that is only busy goes to the back. */
  readonly #keys = new Map<string, Setting[]>();
  readonly #toolless = new Set<Candidate>();
  /** Whether the current step has shown text, after which no second try may add to it. */
  #spoke = false;

  constructor(
    private readonly settings: Settings,
    private readonly choice: ModelChoice,
    private readonly call: Call,
  ) {
    this.#candidates = choice.candidates;
  }

  async step(messages: ModelMessage[]): Promise<Step> {
    this.#spoke = false;
    const faults: Fault[] = [];
    for (let candidate = this.#candidates[0]; candidate; candidate = this.#candidates[0]) {
      const outcome = await this.#insist(candidate, messages);
      if (!(outcome instanceof Fault)) return outcome;
      if (this.#spoke) throw new EngineFailure(outcome.message);
      // Of several models that are missing, the user chose the first.
      if (this.choice.fallsBack || outcome.kind !== 'model' || faults.length === 0) faults.push(outcome);
      this.#candidates = this.#after(candidate, outcome);
      const [next] = this.#candidates;
      if (next) this.#note(outcome, `Trying ${labelOf(next)}.`);
    }
    throw new EngineFailure(faults.map(({ message }) => message).reduce(sentences));
  }

  #after(failed: Candidate, { kind }: Fault): Candidate[] {
    const rest = this.#candidates.slice(1);
    if (!this.choice.fallsBack) return kind === 'model' ? rest : [];
    const wholeProvider = kind === 'key' || kind === 'credit' || kind === 'down';
    return rest.filter(({ account }) => !wholeProvider || account.provider !== failed.account.provider);
  }

  async #insist(candidate: Candidate, messages: ModelMessage[]): Promise<Step | Fault> {
    const { provider } = candidate.account;
    const keys = this.#keys.get(provider.slug) ?? [...candidate.account.keys];
    this.#keys.set(provider.slug, keys);
    const waits = [...RETRY_MS];
    let untried = keys.length - 1;
    for (;;) {
      const fault = await this.#request(candidate, keys[0], messages).catch((error: unknown) => {
        this.call.signal.throwIfAborted();
        return faultOf(error, candidate, keys[0], this.settings.secrets);
      });
      if (!(fault instanceof Fault) || this.#spoke) return fault;
      const { kind } = fault;
      if (kind === 'tools' && this.call.tools.length > 0 && !this.#toolless.has(candidate)) {
        this.#toolless.add(candidate);
        this.call.emit({ type: 'note', text: `${labelOf(candidate)} cannot use tools, so it answers without them.` });
      } else if (keys.length > 1 && (kind === 'key' || kind === 'credit' || (kind === 'rate' && untried > 0))) {
        untried--;
        const failed = keys.splice(0, 1);
        if (kind === 'rate') keys.push(...failed);
        this.#note(fault, 'Trying the next key.');
      } else if ((kind === 'rate' || kind === 'passing') && waits.length > 0) {
        const wait = fault.waitMs ?? waits[0] ?? 0;
        waits.shift();
        const seconds = Number((wait / 1000).toFixed(1));
        if (wait > LONGEST_WAIT_MS) return new Fault(kind, sentences(fault.message, `Try again in ${seconds} s.`));
        this.#note(fault, `Trying again in ${seconds} s.`);
        await delay(wait, undefined, { signal: this.call.signal });
      } else return fault;
    }
  }

  async #request(candidate: Candidate, key: Setting | undefined, messages: ModelMessage[]): Promise<Step> {
    if (key && /[^ -~]/.test(key.value)) {
      throw new Fault('key', `the key has a character that no key has. Change ${key.variable}.`);
    }
    const toolless = this.#toolless.has(candidate);
    const tools = toolless ? [] : this.call.tools;
    return streamStep(await connect(candidate, key?.value), labelOf(candidate), {
      system: systemPrompt(this.settings.agentName, tools.length > 0 ? this.call.folder : undefined),
      messages: toolless ? withoutToolParts(messages) : messages,
      tools,
      signal: this.call.signal,
      emit: (event: EngineEvent): void => {
        this.#spoke ||= event.type === 'text';
        this.call.emit(event);
      },
    });
  }

  #note(fault: Fault, next: string): void {
    this.call.emit({ type: 'note', text: sentences(fault.message, next) });
  }
}

function sentences(first: string, second: string): string {
  return `${first.replace(/\.$/, '')}. ${second}`;
}
