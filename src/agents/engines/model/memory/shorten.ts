import { cutToTokens, estimateTokens } from '../../../tokens.ts';
import { asPlainText, type ModelTurn, outputOf, textIn, textTurn } from '../conversation.ts';
import { isClaude } from '../place.ts';

// Ways to shorten a list of turns. None mutates a turn, or separates a tool call from its result.

const CLEARED = '[This output was removed to make room. The call did run.]';
const GO_ON = 'Go on from there. Do not repeat finished work.';
/** The overhead of a chat template for each turn. */
const FRAME_TOKENS = 8;
/** An output this short is kept, since the placeholder would save next to nothing. */
const SHORT_OUTPUT_TOKENS = 40;

const sizes = new WeakMap<ModelTurn, number>();

export function tokensIn(turns: ModelTurn[]): number {
  let sum = 0;
  for (const turn of turns) {
    const size = sizes.get(turn) ?? FRAME_TOKENS + estimateTokens(asPlainText(turn).text + textIn(turn, 'reasoning'));
    sizes.set(turn, size);
    sum += size;
  }
  return sum;
}

/**
 * The index at which the newest whole steps that fit in `tokens` begin. The last step is included whatever its size.
 */
export function recentStart(turns: ModelTurn[], tokens: number): number {
  let start = turns.length;
  let size = 0;
  for (const [index, turn] of [...turns.entries()].reverse()) {
    size += tokensIn([turn]);
    if (turn.role === 'tool') continue;
    if (size > tokens && start < turns.length) break;
    start = index;
  }
  return start;
}

function withOutputs(turns: ModelTurn[], change: (output: string) => string): ModelTurn[] {
  return turns.map((turn) => {
    const [part] = turn.content;
    if (part?.type !== 'tool-result') return turn;
    const value = change(outputOf(part));
    const type = part.output.type === 'error-text' ? 'error-text' : 'text';
    return value === outputOf(part) ? turn : { role: 'tool', content: [{ ...part, output: { type, value } }] };
  });
}

export function withoutOutputs(turns: ModelTurn[]): ModelTurn[] {
  return withOutputs(turns, (output) => (estimateTokens(output) > SHORT_OUTPUT_TOKENS ? CLEARED : output));
}

/** Cuts the outputs so that together they take at most `tokens`. */
export function withOutputsCut(turns: ModelTurn[], tokens: number): ModelTurn[] {
  const results = turns.filter(({ role }) => role === 'tool');
  if (tokensIn(results) <= tokens) return turns;
  return withOutputs(turns, (output) => cutToTokens(output, Math.max(SHORT_OUTPUT_TOKENS, tokens / results.length)));
}

/** Puts a summary in the place of older steps. The person's newest messages among them stay word for word. */
export function summarised(older: ModelTurn[], summary: string, tokensForMessages: number): ModelTurn[] {
  const messages = older.filter((turn) => turn.role === 'user' && textIn(turn) !== GO_ON);
  return [
    ...messages.slice(recentStart(messages, tokensForMessages)),
    textTurn('assistant', `[My notes on the work so far, in place of my earlier steps]\n${summary}`),
    textTurn('user', GO_ON),
  ];
}

/** Claude rejects its signed thinking once anything before it has changed. Clearing `by` keeps it from being sent. */
export function withoutClaudeReasoning(turns: ModelTurn[]): ModelTurn[] {
  return turns.map((turn) => (turn.by && isClaude(turn.by) ? { ...turn, by: undefined } : turn));
}
