import type { IncomingMessage } from 'node:http';
import { parse } from 'lossless-json';
import { waitAtMost } from '../../base/deadline.ts';
import { LIMITS, mebibytes } from '../../base/limits.ts';
import { harmless, longerThan, OFF_WORDS, ON_WORDS, oneLine } from '../../base/text.ts';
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

/** Past the limit, the rest is let through unkept: a client that is still sending would not see the refusal. */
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
  let [depth, inString] = [0, false];
  for (let index = 0; index < json.length && depth <= WEBHOOK_LIMITS.nesting; index++) {
    const char = json[index];
    if (char === '"') inString = !inString;
    else if (inString) index += char === '\\' ? 1 : 0;
    else if (char === '{' || char === '[') depth++;
    else if (char === '}' || char === ']') depth--;
  }
  return depth > WEBHOOK_LIMITS.nesting;
}

/** The body's JSON object. Numbers become their own digits, since a Discord id does not fit a double. */
export async function readFields(request: IncomingMessage): Promise<Fields> {
  const bytes = await readBytes(request);
  let value: unknown;
  try {
    const json = utf8.decode(bytes).trim() || '{}';
    if (nestsTooDeep(json)) throw new BadRequest(400, `JSON nested deeper than ${WEBHOOK_LIMITS.nesting} levels`);
    value = parse(json, null, { parseNumber: (digits) => digits, onDuplicateKey: ({ newValue }) => newValue });
  } catch (error) {
    if (error instanceof BadRequest) throw error;
    // The parser's own words would quote the body.
    throw invalidJson(
      error instanceof TypeError ? 'not UTF-8' : `syntax error${/ at position \d+$/.exec(String(error)) ?? ''}`,
    );
  }
  if (typeof value !== 'object' || value === null || Array.isArray(value)) throw invalidJson('not an object');
  return value as Fields;
}

/** The first of the named fields that is not empty. Half a surrogate pair, which Python cannot print, is replaced. */
export function textField(fields: Fields, ...names: string[]): string | undefined {
  for (const name of names) {
    const value = (Object.hasOwn(fields, name) ? fields[name] : undefined) ?? '';
    if (typeof value !== 'string') throw new BadRequest(400, `${name} must be a string or a number`);
    if (value.trim() !== '') return value.replace(/\p{Surrogate}/gu, '\ufffd');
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

/** A name is shown beside other text, so it is one line with nothing in it that a terminal would obey. */
function nameField(fields: Fields, name: string): string | undefined {
  const text = idField(fields, name);
  return text && harmless(oneLine(text));
}

/** No-code tools send a switch as `"false"` or `0`. */
function switchField(fields: Fields, name: string): boolean | undefined {
  const value = fields[name] ?? undefined;
  if (value === undefined || typeof value === 'boolean') return value;
  const word = typeof value === 'string' ? value.toLowerCase() : '';
  if (![...ON_WORDS, ...OFF_WORDS].includes(word)) throw new BadRequest(400, `${name} must be true or false`);
  return ON_WORDS.includes(word);
}

export function messageIn(fields: Fields, request: IncomingMessage): InboundMessage {
  const header = { 'Idempotency-Key': request.headers['idempotency-key'] };
  return {
    chat: chatOf(idField(fields, 'source', 'channel') ?? 'webhook', idField(fields, 'chat_id', 'session_id', 'from')),
    text: textField(fields, 'text', 'message') ?? '',
    messageId: idField(fields, 'message_id') ?? idField(header, 'Idempotency-Key'),
    sender: nameField(fields, 'sender'),
    title: nameField(fields, 'title'),
    group: switchField(fields, 'group'),
    wantsReply: switchField(fields, 'reply'),
  };
}
