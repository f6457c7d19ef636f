import type { Cost, PromptResponse } from '@agentclientprotocol/sdk/unstable';
import type { EngineEvent } from '../../events.ts';

/** Where Gemini CLI has a turn's tokens. */
interface Quota {
  token_count?: { input_tokens?: number; output_tokens?: number };
}

/** Turns what an agent says of its tokens and its cost into usage events, which add up. */
export class Meter {
  model: string | undefined;
  /** The session's cost so far, as the agent counts it. Undefined until it gives one. */
  #total: number | undefined;

  constructor(
    private readonly provider: string,
    /** What the session had cost before this attempt. */
    private readonly earlier: number,
    private readonly emit: (event: EngineEvent) => void,
  ) {}

  takeCost(cost: Cost | null | undefined): void {
    if (cost?.currency.toUpperCase() !== 'USD' || !(cost.amount >= 0)) return;
    // A total that has fallen was started again.
    const before = this.#total ?? this.earlier;
    const added = cost.amount < before ? cost.amount : cost.amount - before;
    this.#total = cost.amount;
    const { provider, model } = this;
    if (added > 0) this.emit({ type: 'usage', input: 0, output: 0, provider, model, cost: Number(added.toFixed(9)) });
  }

  takeTokens({ usage, _meta }: PromptResponse): void {
    const counted = (_meta?.quota as Quota | undefined)?.token_count;
    if (!usage && !counted) return;
    const output = (usage?.outputTokens ?? Number(counted?.output_tokens)) || 0;
    // Agents differ on whether `inputTokens` counts what was cached. Their totals do.
    const input = usage ? usage.totalTokens - output - (usage.thoughtTokens ?? 0) : Number(counted?.input_tokens);
    this.emit({
      type: 'usage',
      input: Math.max(input, usage?.inputTokens ?? 0) || 0,
      output: usage ? Math.max(output, usage.totalTokens - Math.max(input, usage.inputTokens)) : output,
      cached: usage?.cachedReadTokens ?? undefined,
      cacheWritten: usage?.cachedWriteTokens ?? undefined,
      provider: this.provider,
      model: this.model,
      // The agent's own figure has been given, so these must not be priced as well.
      cost: this.#total ? 0 : undefined,
    });
  }
}
