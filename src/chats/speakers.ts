import type { Turn } from './turn.ts';

// When turns are rendered as text, a label at the start of a line says who speaks. To stop a guest from forging one,
// any line inside a turn that looks like a label is escaped with a backslash.

const LINE = /[^\n\v\f\r\x85\u2028\u2029]+/g;
const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{M}]/gu;
const LOOKED_AT = 300;
const SPEAKER = '(?:user|assistant|system|human|developer|tool|channel|session)';
const LABELS = [
  /^[\s*_>#]*[[【〔⟦].*[\]】〕⟧]/u,
  new RegExp(`^[^\\p{L}\\p{N}]*${SPEAKER}[\\s*_]*(?:[:∶꞉(·>|]|$)`, 'iu'),
  // Any capitalised label with non-ASCII letters, which may be homoglyphs of USER or SYSTEM.
  /^[\s*_>#]*(?=\p{Lu}*[^\0-\x7f])\p{Lu}{4,9} ?[:(]/u,
];
/** Text with none of these matches no label. Most turns have none, and a prompt may hold thousands of turns. */
const LABEL_PARTS = new RegExp(`[^\\0-\\x7f]|\\[|${SPEAKER}`, 'i');

function looksLikeLabel(line: string): boolean {
  const start = line.replace(INVISIBLE, '').trimStart().slice(0, LOOKED_AT).normalize('NFKC');
  return LABELS.some((label) => label.test(start));
}

export function defuse(text: string): string {
  if (!LABEL_PARTS.test(text)) return text;
  return text.replace(LINE, (line) => (looksLikeLabel(line) ? `\\${line}` : line));
}

/** The person's own text is trusted, and left unchanged. */
export function wordsOf({ author, text }: Pick<Turn, 'author' | 'text'>): string {
  return author === 'person' ? text : defuse(text);
}

export type Said = Pick<Turn, 'role' | 'text' | 'author' | 'sender' | 'private' | 'withheld'>;

/** In quotes, so that no name can pass for a role or a mark. */
export function senderName({ sender }: Pick<Turn, 'sender'>): string | undefined {
  return sender ? JSON.stringify(sender) : undefined;
}

/** Whether the person wrote a turn that a reader would take for the agent's, or for that of a bot's user. */
export function standsIn({ author, role }: Said, channel: string): boolean {
  return author === 'person' && (role === 'assistant' || (role === 'user' && channel.toLowerCase() !== 'cli'));
}

/** `USER: text`, or `USER ("Ann"): text`. */
export function turnLine(turn: Said): string {
  const notes = [senderName(turn), turn.withheld ?? (turn.private && 'private')].filter(Boolean).join(', ');
  return `${turn.role.toUpperCase()}${notes && ` (${notes})`}: ${wordsOf(turn)}`;
}
