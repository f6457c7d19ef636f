export const SILENCE_TOKENS = ['[silent]', 'no reply', 'no_reply', 'silent'] as const;

const LONGEST_TOKEN = 8;

/** The whole trimmed reply is a token, in any case. Nothing looser counts. */
export function isSilence(reply: string): boolean {
  const text = reply.trim();
  return text.length <= LONGEST_TOKEN && SILENCE_TOKENS.some((token) => token === text.toLowerCase());
}

/** While this holds, a streamed reply is kept back, so that no piece of a token shows as an answer. */
export function mayBecomeSilence(replySoFar: string): boolean {
  const text = replySoFar.trim().toLowerCase();
  return SILENCE_TOKENS.some((token) => token.startsWith(text));
}
