import { fstatSync } from 'node:fs';
import { LIMITS } from '../base/limits.ts';
import { Refusal } from '../base/refusal.ts';
import { plural } from '../base/text.ts';

/** Up to four bytes for each character, and a final CRLF. */
const MOST_BYTES = LIMITS.turnChars * 4 + 2;
const SOCKET_PATIENCE_MS = 200;

/** All of stdin, without its final newline. */
export async function readStdin(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MOST_BYTES) {
      throw new Refusal(
        'too_large',
        'text too long',
        `The input may have up to ${plural(LIMITS.turnChars, 'character')}.`,
      );
    }
    chunks.push(chunk);
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks)).replace(/\r?\n$/, '');
  } catch {
    throw new Refusal('invalid', 'the input is not UTF-8 text', 'Convert it first, for example with iconv.');
  }
}

/**
 * Piped or redirected input, if there is any. A parent such as Node often leaves stdin open as a socket that it never
 * writes to. So unless the input is `needed`, a socket is ignored if no data arrives promptly.
 */
export async function pipedInput(needed: boolean): Promise<string> {
  const stats = fstatSync(0);
  if (stats.isCharacterDevice()) return '';
  if (stats.isSocket() && !needed) {
    const started = await new Promise((resolve) => {
      setTimeout(resolve, SOCKET_PATIENCE_MS, false).unref();
      process.stdin.once('readable', () => resolve(true));
    });
    if (!started) {
      process.stdin.destroy();
      return '';
    }
  }
  return readStdin();
}

/** An argument's text, where `-` stands for stdin. */
export function textOrStdin(text: string): string | Promise<string> {
  return text === '-' ? readStdin() : text;
}
