import type { Context } from '../base/context.ts';
import { LIMITS } from '../base/limits.ts';
import { Refusal } from '../base/refusal.ts';
import { longerThan, plural } from '../base/text.ts';
import { screenPrompt } from './prompt-gate.ts';

/** The prompt gate. `query` is text that is about to be answered, which SECURITY_WEB covers as well. */
export function screenText(context: Context, text: string, kind: 'prompt' | 'query' = 'prompt'): void {
  const { enabled, llm, web } = context.settings.security;
  const hit = enabled && (llm || (web && kind === 'query')) ? screenPrompt(text) : undefined;
  if (!hit) return;
  throw new Refusal(
    'blocked',
    `Blocked suspicious instruction in ${llm ? 'prompt' : 'query'}: ${hit.label} (rule ${hit.rule})`,
    'Nothing was stored. Reword the text and try again.',
  );
}

/** What all text from outside must pass before it becomes a turn. */
export function admitTurn(context: Context, text: string, kind: 'prompt' | 'query'): void {
  if (text.trim() === '') throw new Refusal('invalid', 'empty', 'Give some text.');
  if (longerThan(text, LIMITS.turnChars)) {
    throw new Refusal('too_large', 'text too long', `A turn may have up to ${plural(LIMITS.turnChars, 'character')}.`);
  }
  screenText(context, text, kind);
}
