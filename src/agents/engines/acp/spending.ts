import type { PromptResponse, Usage, UsageUpdate } from '@agentclientprotocol/sdk/unstable';
import * as v from 'valibot';
import type { UsageEvent } from '../../events.ts';
import { roundedCost } from '../../usage/money.ts';
import type { Counted, Tokens } from '../../usage/prices.ts';
import type { Partner } from './known-agents.ts';

const counts = v.object({ input_tokens: v.optional(v.number(), 0), output_tokens: v.optional(v.number(), 0) });
/** Gemini CLI, Codex and Claude Code report a turn's tokens in this extension, in total and by model. */
const quota = v.object({
  token_count: counts,
  model_usage: v.optional(v.array(v.object({ model: v.string(), token_count: counts })), []),
});

function tokensIn(usage: Usage, hasThoughtsApart: boolean): Tokens {
  const { inputTokens, outputTokens, totalTokens } = usage;
  const cached = usage.cachedReadTokens ?? undefined;
  const cacheWritten = usage.cachedWriteTokens ?? undefined;
  // Agents differ on whether `inputTokens` includes the cache, and `outputTokens` the reasoning. The total shows which.
  const withCache = inputTokens + (cached ?? 0) + (cacheWritten ?? 0);
  const input = withCache + outputTokens <= totalTokens ? withCache : inputTokens;
  const thoughts = hasThoughtsApart ? (usage.thoughtTokens ?? 0) : 0;
  return { input, output: Math.max(outputTokens, totalTokens - input) + thoughts, cached, cacheWritten };
}

/** Turns an agent's reports of tokens and running cost into usage events, each of which is an increment. */
export class Spending {
  /** The size in tokens of each request that this turn has made to the model. */
  #requests: number[] = [];
  #expectsRequest = true;
  #hasGivenCost = false;
  /** The model that the agent says it is using, where the session has only an alias such as `default`. */
  #answerer: string | undefined;

  constructor(
    private readonly partner: Partner,
    /** The session's model. */
    readonly model: string | undefined,
    /** What the session has cost so far, as the agent counts it. */
    private total: number,
    private readonly emit: (event: UsageEvent) => void,
  ) {}

  beginTurn(): void {
    this.#requests = [];
    this.#expectsRequest = true;
    this.#hasGivenCost = false;
  }

  /** A tool's result goes to the model in a new request. Until then, each update is about the same one. */
  toolEnded(): void {
    this.#expectsRequest = true;
  }

  takeUpdate({ used, cost, _meta }: UsageUpdate): void {
    if (!this.#expectsRequest) this.#requests.pop();
    this.#requests.push(used);
    this.#expectsRequest = false;
    const answerer = _meta?.['_claude/model'];
    if (typeof answerer === 'string') this.#answerer = answerer;
    // OpenCode gives 0 for a model whose price it does not know.
    if (cost?.currency.toUpperCase() !== 'USD' || !(cost.amount > 0)) return;
    // A lower total means that the agent has reset its count.
    const added = cost.amount < this.total ? cost.amount : cost.amount - this.total;
    this.total = cost.amount;
    this.#hasGivenCost = true;
    if (added > 0) this.#report({ input: 0, output: 0, cost: roundedCost(added) });
  }

  takeResponse({ usage, _meta }: PromptResponse): void {
    const parsed = v.safeParse(quota, _meta?.quota);
    const { token_count: all, model_usage: byModel = [] } = parsed.success ? parsed.output : {};
    const tokens = usage
      ? tokensIn(usage, this.partner.known?.hasThoughtsApart === true)
      : { input: all?.input_tokens ?? 0, output: all?.output_tokens ?? 0 };
    if (tokens.input + tokens.output === 0) return;
    // Gemini CLI names the model that it picks only for a turn's first request, and lists the rest under `auto`.
    const [busiest] = byModel
      .filter(({ model }) => !/^auto\b/.test(model))
      .sort((a, b) => b.token_count.input_tokens - a.token_count.input_tokens);
    const model = this.#answerer ?? busiest?.model;
    // Once the agent has given its own figure, these must not be priced as well.
    this.#report({ ...tokens, model, requests: this.#requests.length, cost: this.#hasGivenCost ? 0 : undefined });
  }

  /**
   * Estimates the turn's tokens from its requests' sizes. What a request shares with the one before counts as cached.
   */
  guess(): Counted {
    const sizes = this.#requests;
    const input = sizes.reduce((sum, size) => sum + size, 0);
    const cached = sizes.reduce((sum, size, at) => sum + Math.min(size, sizes[at - 1] ?? 0), 0);
    return { input, output: 0, cached, requests: sizes.length, model: this.#answerer };
  }

  #report(usage: Counted & { cost?: number }): void {
    const model = usage.model ?? this.#answerer ?? this.model;
    this.emit({ type: 'usage', ...usage, provider: this.partner.name, model });
  }
}
