import type { IncomingMessage } from 'node:http';
import { parse } from 'lossless-json';
import { waitAtMost } from '../../base/deadline.ts';
import { LIMITS, mebibytes } from '../../base/limits.ts';
import { harmless, longerThan, oneLine, parseBoolean } from '../../base/text.ts';
import { chatOf } from '../../chats/chat.ts';
import { type InboundMessage, WEBHOOK_LIMITS } from '../webhook.ts';

/** A request that is refused before it becomes a message. `detail` is for the log. */
export class BadRequest extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly detail: string = message,
  ) {
    super(message);
  }
}

export type Fields = Record<string, unknown>;

const READ_LIMIT = { seconds: 30, late: new BadRequest(408, 'the body took too long to arrive') };
const utf8 = new TextDecoder('utf-8', { fatal: true });

const invalidJson = (why: string): BadRequest => new BadRequest(400, 'invalid JSON', `invalid JSON: ${why}`);
const tooLarge = (): BadRequest => new BadRequest(413, `body larger than ${mebibytes(WEBHOOK_LIMITS.bodyBytes)}`);

/**
 * Past the limit, the rest is read and discarded. Closing the socket would hide the 413 from a client still sending.
 */
function readBytes(request: IncomingMessage): Promise<Buffer> {
  const read = new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    if (Number(request.headers['content-length']) > WEBHOOK_LIMITS.bodyBytes) return reject(tooLarge());
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > WEBHOOK_LIMITS.bodyBytes) reject(tooLarge());
      else chunks.push(chunk);
    });
    request.on('end', () => resolve(Buffer.concat(chunks)));
    request.on('error', () => reject(new BadRequest(400, 'the client hung up before the end of the body')));
  });
  return waitAtMost(READ_LIMIT, read);
}

function nestsTooDeep(json: string): boolean {
  let depth = 0;
  let inString = false;
  for (let index = 0; index < json.length && depth <= WEBHOOK_LIMITS.nesting; index++) {
    const char = json[index];
    if (char === '"') inString = !inString;
    else if (inString) index += char === '\\' ? 1 : 0;
    else if (char === '{' || char === '[') depth++;
    else if (char === '}' || char === ']') depth--;
  }
  return depth > WEBHOOK_LIMITS.nesting;
}

/** The body's JSON object. Numbers are kept as strings, since a Discord id does not fit in a double. */
export async function readFields(request: IncomingMessage): Promise<Fields> {
  const bytes = await readBytes(request);
  let value: unknown;
  try {
    const json = utf8.decode(bytes).trim() || '{}';
    if (nestsTooDeep(json)) throw new BadRequest(400, `JSON nested deeper than ${WEBHOOK_LIMITS.nesting} levels`);
    value = parse(json, null, { parseNumber: (digits) => digits, onDuplicateKey: ({ newValue }) => newValue });
  } catch (error) {
    if (error instanceof BadRequest) throw error;
    // The parser's own message would quote the body.
    throw invalidJson(
      error instanceof TypeError ? 'not UTF-8' : `syntax error${/ at position \d+$/.exec(String(error)) ?? ''}`,
    );
  }
  if (typeof value !== 'object' || value === null || Array.isArray(value)) throw invalidJson('not an object');
  return value as Fields;
}

/** The first non-empty field among `names`. Lone surrogates, which Python cannot print, are replaced. */
export function textField(fields: Fields, ...names: string[]): string | undefined {
  for (const name of names) {
    const value = (Object.hasOwn(fields, name) ? fields[name] : undefined) ?? '';
    if (typeof value !== 'string') throw new BadRequest(400, `${name} must be a string or a number`);
    if (value.trim() !== '') return value.toWellFormed();
  }
  return undefined;
}

export function idField(fields: Fields, ...names: string[]): string | undefined {
  const id = textField(fields, ...names)?.trim();
  if (id && longerThan(id, LIMITS.idChars)) {
    throw new BadRequest(400, `${names[0]} is longer than ${LIMITS.idChars} characters`);
  }
  return id;
}

/** A name is displayed beside other text, so it is made one line with no control characters. */
function nameField(fields: Fields, name: string): string | undefined {
  const text = idField(fields, name);
  return text && harmless(oneLine(text));
}

/** No-code tools send booleans as `"false"` or `0`. */
function booleanField(fields: Fields, name: string): boolean | undefined {
  const value = fields[name] ?? undefined;
  if (value === undefined || typeof value === 'boolean') return value;
  const parsed = typeof value === 'string' ? parseBoolean(value) : undefined;
  if (parsed === undefined) throw new BadRequest(400, `${name} must be true or false`);
  return parsed;
}

export function messageIn(fields: Fields, request: IncomingMessage): InboundMessage {
  const header = { 'Idempotency-Key': request.headers['idempotency-key'] };
  return {
    chat: chatOf(idField(fields, 'source', 'channel') ?? 'webhook', idField(fields, 'chat_id', 'session_id', 'from')),
    text: textField(fields, 'text', 'message') ?? '',
    messageId: idField(fields, 'message_id') ?? idField(header, 'Idempotency-Key'),
    sender: nameField(fields, 'sender'),
    title: nameField(fields, 'title'),
    group: booleanField(fields, 'group'),
    wantsReply: booleanField(fields, 'reply'),
  };
}
