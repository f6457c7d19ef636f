import { renameSync, rmSync } from 'node:fs';
import { setPriority } from 'node:os';
import { join, relative } from 'node:path';
import { crc32 } from 'node:zlib';
import type { Context } from '../../base/context.ts';
import { jsonFilesByAge } from '../../base/files/newest-first.ts';
import type { Job } from '../../base/processes/background-job.ts';
import { breather } from '../../base/wait.ts';
import { chunksForwards, historyPath } from '../history/history-file.ts';
import { reconcile } from '../history/reconcile.ts';
import { sessionChat } from '../session.ts';
import { readSessionFile } from '../session-store.ts';
import { indexFolder, readyFolder, stampOf } from './index-folder.ts';
import { type Columns, writePart } from './index-part.ts';
import { scanPiece } from './matches.ts';
import { indexWords } from './words.ts';

/** These bound the worker's memory. A part ends with the chat that takes it past either. */
const PART_WORDS = 500_000;
const PART_ENTRIES = 8_000_000;
const EVERY_LINE = /^/;
const LOWEST_PRIORITY = 19;

/**
 * A file written within the current clock tick could change again and keep its ctime, so it gets -1, which never
 * matches.
 */
function settledStamp(path: string): number {
  const [now, stamp] = [Date.now(), stampOf(path)];
  const tickMs = stamp % 1000 === 0 ? 2000 : 20;
  return Math.abs(now - stamp) > tickMs ? stamp : -1;
}

class PartBuilder {
  readonly columns: Columns = {
    windows: [],
    histories: [],
    windowStamps: [],
    historyStamps: [],
    firstPieces: [],
    checksums: [],
    turnCounts: [],
  };
  readonly piecesByWord = new Map<string, number[]>();
  #entries = 0;

  get isFull(): boolean {
    return this.#entries > PART_ENTRIES || this.piecesByWord.size > PART_WORDS;
  }

  /** Each ctime is taken before the file is read. A damaged chat is left out, so that every search reports it. */
  addChat(folder: string, file: string): void {
    const windowStamp = settledStamp(join(folder, file));
    const session = readSessionFile(folder, file).value;
    if (!session) return;
    const path = historyPath(folder, sessionChat(session));
    const { windows, histories, windowStamps, historyStamps, firstPieces, checksums } = this.columns;
    windows.push(file);
    histories.push(relative(folder, path));
    windowStamps.push(windowStamp);
    historyStamps.push(settledStamp(path));
    firstPieces.push(checksums.length);
    for (const bytes of chunksForwards({ ...reconcile(path, session, 1).history, path })) this.#addPiece(bytes);
    this.#addWords(session.title);
  }

  #addPiece(bytes: Buffer): void {
    let said = '';
    const turns = scanPiece(bytes, EVERY_LINE, ({ text, sender }) => {
      said += `${sender ?? ''} ${text} `;
    });
    this.columns.checksums.push(crc32(bytes));
    this.columns.turnCounts.push(turns);
    this.#addWords(said);
  }

  /** Lists them under the latest piece. */
  #addWords(text: string): void {
    const piece = this.columns.checksums.length - 1;
    for (const word of indexWords(text)) {
      const pieces = this.piecesByWord.get(word);
      if (pieces?.at(-1) === piece) continue;
      if (pieces) pieces.push(piece);
      else this.piecesByWord.set(word, [piece]);
      this.#entries++;
    }
  }
}

/** Fails, and leaves nothing, if the folder `name` is erased meanwhile. */
export async function buildIndex(context: Context, name: string, stop?: AbortSignal): Promise<void> {
  const folder = context.settings.paths.sessions;
  const building = join(indexFolder(context), name);
  const files = jsonFilesByAge(folder).map((file) => file.name);
  const breathe = breather();
  let part = new PartBuilder();
  for (const [at, file] of files.entries()) {
    await breathe();
    if (stop?.aborted) return;
    part.addChat(folder, file);
    if (!part.isFull && at < files.length - 1) continue;
    writePart(join(building, `${at}`), part.columns, part.piecesByWord);
    part = new PartBuilder();
  }
  rmSync(readyFolder(context), { recursive: true, force: true });
  renameSync(building, readyFolder(context));
}

export function workOnIndex(context: Context, { name, terminated }: Job): Promise<void> {
  setPriority(LOWEST_PRIORITY);
  return buildIndex(context, name, terminated);
}
