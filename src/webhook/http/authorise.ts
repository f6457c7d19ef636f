import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';

// Hashes have one length, so the comparison does not give away the token's.
const hashOf = (text: string, encoding: BufferEncoding): Buffer => createHash('sha256').update(text, encoding).digest();

/** Why a request may not come in, or undefined when it may. */
export function tokenFault(headers: IncomingHttpHeaders, token: string | undefined): string | undefined {
  const offered = /^bearer\s+(.+)$/i.exec(headers.authorization ?? '')?.[1] ?? String(headers['x-arka-token'] ?? '');
  if (token === undefined) return 'the webhook has been turned off, or its token removed';
  if (offered === '') return 'no token';
  // Node reads each byte of a header as one character.
  return timingSafeEqual(hashOf(offered, 'latin1'), hashOf(token, 'utf8')) ? undefined : 'wrong token';
}
