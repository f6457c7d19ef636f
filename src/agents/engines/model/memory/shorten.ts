import { cutToTokens, estimateTokens } from '../../../tokens.ts';
import { inWords, type ModelTurn, outputOf, textIn, textTurn } from '../conversation.ts';
import { isClaude } from '../place.ts';

// The ways to make turns shorter. None changes a turn in place, and none parts a call from its result.

const CLEARED = '[This output was removed to make room. The call did run.]';
const GO_ON = 'Go on from there. Do not repeat finished work.';
/** What a chat template puts around a turn. */
const FRAME_TOKENS = 8;
/** An output this short says more than the mark that would replace it. */
const SHORT_OUTPUT_TOKENS = 40;

const sizes = new WeakMap<ModelTurn, number>();

export function tokensIn(turns: ModelTurn[]): number {
  let sum = 0;
  for (const turn of turns) {
    const size = sizes.get(turn) ?? FRAME_TOKENS + estimateTokens(inWords(turn).text + textIn(turn, 'reasoning'));
    sizes.set(turn, size);
    sum += size;
  }
  return sum;
}

/** Where the newest whole steps that fit in `tokens` begin. The newest of all counts whatever its size. */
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

/** Claude refuses its own thinking once anything before it has changed. A turn with no `by` is sent without any. */
export function unbound(turns: ModelTurn[]): ModelTurn[] {
  return turns.map((turn) => (turn.by && isClaude(turn.by) ? { ...turn, by: undefined } : turn));
}
