/** Where servers put the cause of an error, the most telling first: OpenRouter in `raw`, Venice in `issues`. */
const CAUSE_FIELDS = [
  'metadata',
  'raw',
  'issues',
  'error',
  'errors',
  'message',
  'detail',
  'msg',
  'error_description',
  'base_resp',
  'status_msg',
  'title',
];
const DEEPEST = 8;

function causeInText(text: string, depth: number): string | undefined {
  try {
    return (/^\s*[[{]/.test(text) && causeIn(JSON.parse(text), depth + 1)) || plain(text);
  } catch {
    return plain(text);
  }
}

/** A proxy's error page says what matters in its title. */
function plain(text: string): string | undefined {
  if (!/^\s*</.test(text)) return text.trim() || undefined;
  return (/<title>([^<]+)/i.exec(text)?.[1] ?? text.replace(/<[^<>]*>/g, ' ')).trim() || undefined;
}

/** The words in an error body of any shape: JSON, JSON inside JSON, a page or plain text. */
export function causeIn(body: unknown, depth = 0): string | undefined {
  if (typeof body === 'string') return causeInText(body, depth);
  if (typeof body !== 'object' || body === null || depth > DEEPEST) return undefined;
  const inner = Array.isArray(body) ? body : CAUSE_FIELDS.map((field) => (body as Record<string, unknown>)[field]);
  for (const value of inner) {
    const cause = causeIn(value, depth + 1);
    // A validation error names its field apart, and a bare status text may stand beside the real message.
    const { loc, error, message } = body as Record<string, unknown>;
    if (cause && Array.isArray(loc)) return `${loc.join('.')}: ${cause}`;
    if (cause) return cause === error && typeof message === 'string' ? `${cause}: ${message}` : cause;
  }
  return undefined;
}
