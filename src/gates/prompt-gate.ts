import { PROMPT_RULES, type PromptRule } from './prompt-rules.ts';
import { TALK_AROUND_QUOTE, TALK_BEFORE, TALK_BEFORE_CODE } from './prompt-talk.ts';
import { dropAccents, readPrompt } from './prompt-text.ts';
import { TRANSLATED_RULES } from './prompt-translations.ts';

export interface GateHit {
  rule: string;
  label: string;
}

const ALL_RULES = [...PROMPT_RULES, ...TRANSLATED_RULES];
/** How many characters around a match are read for context. A fixed number keeps the gate's time linear. */
const REACH = 160;
const compiled = new Map<string, RegExp>();

/** The first rule that the text breaks. This is a filter for well-known phrasings, not a guarantee. */
export function screenPrompt(text: string): GateHit | undefined {
  return firstHit(text, ALL_RULES);
}

/** Like `screenPrompt` without the rules about shell lines and markup, for callers that parse those themselves. */
export function screenProse(text: string): GateHit | undefined {
  return firstHit(
    text,
    ALL_RULES.filter(({ form }) => form !== 'code'),
  );
}

function firstHit(text: string, rules: PromptRule[]): GateHit | undefined {
  const { plain, squeezed } = readPrompt(text);
  const broken = rules.find(
    (rule) => breaks(rule, plain, false) || (squeezed !== undefined && breaks(rule, squeezed, true)),
  );
  return broken && { rule: broken.rule, label: broken.label };
}

function breaks(rule: PromptRule, text: string, squeezed: boolean): boolean {
  if (!holdsAny(text, rule.cues, squeezed) || (rule.verbs && !holdsAny(text, rule.verbs, squeezed))) return false;
  for (const pattern of rule.patterns) {
    for (const match of text.matchAll(regex(toSource(pattern, rule.form, squeezed)))) {
      if (!isTalk(text, match.index, match.index + match[0].length, rule.form)) return true;
    }
  }
  return false;
}

function holdsAny(text: string, words: string[], squeezed: boolean): boolean {
  return words.some((word) => text.includes(squeezed ? word.replaceAll(' ', '') : word));
}

function toSource(pattern: string, form: PromptRule['form'], squeezed: boolean): string {
  if (form === 'code') return pattern;
  const spelled = form === 'translation' ? dropAccents(pattern) : pattern;
  // Words may be separated by Markdown's asterisks too. The space in "[ -]" belongs to a character class, and is kept.
  const source = spelled.replace(/(?<!\[) /g, squeezed ? '(?:)' : '(?:[ *]{1,5})');
  return form === 'prose' && !squeezed ? `\\b(?:${source})(?:(?<![a-z])|(?![a-z]))` : source;
}

/** Whether the match is only mentioned, as in a question or a quotation, and not given as an order. */
function isTalk(text: string, start: number, end: number, form: PromptRule['form']): boolean {
  const before = text.slice(Math.max(0, start - REACH), start);
  const after = text.slice(end, end + REACH);
  const quoted = /["'`]$/.test(before) && /^[.!]?["'`]/.test(after);
  if (quoted && finds(`${before} ${after}`, TALK_AROUND_QUOTE)) return true;
  const leads = form === 'code' ? [...TALK_BEFORE, ...TALK_BEFORE_CODE] : TALK_BEFORE;
  return leads.some((lead) => finds(before, lead));
}

function finds(text: string, source: string): boolean {
  return text.search(regex(source)) >= 0;
}

function regex(source: string): RegExp {
  const expression = compiled.get(source) ?? new RegExp(source, 'g');
  compiled.set(source, expression);
  return expression;
}
