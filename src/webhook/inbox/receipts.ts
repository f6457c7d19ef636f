import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { flushPath, namesIn } from '../../base/files/files.ts';
import { jsonText, readJson } from '../../base/files/json-file.ts';
import { withLock } from '../../base/files/lock.ts';
import { breather } from '../../base/wait.ts';
import { type Chat, chatFingerprint } from '../../chats/chat.ts';
import { WEBHOOK_LIMITS } from '../webhook.ts';

// A receipt is one file per message that may be retried, so that a lookup does not slow down as they accumulate.

const receiptSchema = v.object({
  /** A hash of the text, which tells a retry from another message under the same id. */
  digest: v.optional(v.string()),
  /** Absent while every try has failed. */
  reply: v.optional(v.string()),
  /** The reply is known not to have been sent, so a replay must send it. */
  unsent: v.optional(v.boolean()),
});

export type Receipt = v.InferOutput<typeof receiptSchema>;

export function receiptsFolder(cache: string): string {
  return join(cache, 'webhook-receipts');
}

function receiptPath(cache: string, chat: Chat, requestId: string): string {
  return join(receiptsFolder(cache), `${chatFingerprint(chat)}.${requestId}.json`);
}

export function readReceipt(cache: string, chat: Chat, requestId: string): Receipt | undefined {
  return readJson(receiptPath(cache, chat, requestId), receiptSchema).value;
}

const SWEEP_EVERY = { receipts: WEBHOOK_LIMITS.receipts / 10, bytes: WEBHOOK_LIMITS.receiptBytes / 10 };
let unswept = { receipts: 0, bytes: 0 };

export async function writeReceipt(cache: string, chat: Chat, requestId: string, receipt: Receipt): Promise<void> {
  const path = receiptPath(cache, chat, requestId);
  await withLock(path, (lock) => lock.writeAsync(path, jsonText(path, receipt)));
  unswept.bytes += Buffer.byteLength(receipt.reply ?? '');
  if (++unswept.receipts >= SWEEP_EVERY.receipts || unswept.bytes >= SWEEP_EVERY.bytes) await sweepReceipts(cache);
}

/** Drops the oldest receipts that are past the limits of age, number and size. */
export async function sweepReceipts(
  cache: string,
  limits: Record<'receipts' | 'receiptBytes' | 'receiptSeconds', number> = WEBHOOK_LIMITS,
): Promise<void> {
  unswept = { receipts: 0, bytes: 0 };
  const folder = receiptsFolder(cache);
  const breathe = breather();
  const files: { path: string; size: number; written: number }[] = [];
  for (const name of namesIn(folder, '.json')) {
    await breathe();
    const path = join(folder, name);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats) files.push({ path, size: stats.size, written: stats.mtimeMs });
  }
  const oldest = Date.now() - limits.receiptSeconds * 1000;
  let bytes = 0;
  for (const [index, { path, size, written }] of files.sort((a, b) => b.written - a.written).entries()) {
    await breathe();
    bytes += size;
    if (index >= limits.receipts || bytes > limits.receiptBytes || written < oldest) rmSync(path, { force: true });
  }
}

/** Removes the receipts of one chat, or of all, that were written `before` a time. Returns how many. */
export function removeReceipts(cache: string, chat: Chat | undefined, before = Number.POSITIVE_INFINITY): number {
  const folder = receiptsFolder(cache);
  const prefix = chat ? `${chatFingerprint(chat)}.` : '';
  const isOld = (name: string): boolean =>
    (statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0) < before * 1000;
  const names = namesIn(folder).filter((name) => name.includes('.json') && name.startsWith(prefix) && isOld(name));
  for (const name of names) rmSync(join(folder, name), { force: true });
  if (names.length > 0) flushPath(folder);
  return names.length;
}
