import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { Settings } from '../../base/settings/settings.ts';
import { webhookSettings } from '../webhook-settings.ts';

// timingSafeEqual needs equal lengths, and comparing hashes avoids leaking the token's length.
const hashOf = (text: string, encoding: BufferEncoding): Buffer => createHash('sha256').update(text, encoding).digest();

/** Why a request is unauthorised, or undefined if its token is right. */
export function tokenFault(headers: IncomingHttpHeaders, settings: Settings): string | undefined {
  const { enabled, token } = webhookSettings(settings);
  const offered = /^bearer\s+(.+)$/i.exec(headers.authorization ?? '')?.[1] ?? String(headers['x-arka-token'] ?? '');
  if (!enabled || token === undefined) return 'the webhook has been turned off, or its token removed';
  if (offered === '') return 'no token';
  // Node decodes headers as Latin-1, so encoding them that way recovers the bytes that were sent.
  return timingSafeEqual(hashOf(offered, 'latin1'), hashOf(token, 'utf8')) ? undefined : 'wrong token';
}
