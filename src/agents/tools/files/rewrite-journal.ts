import { constants, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { flushPath, ifPresent, inFolder, namesIn, PRIVATE_FILE } from '../../../base/files/files.ts';
import { readJson } from '../../../base/files/json-file.ts';
import { identitySchema, isAlive, thisProcess } from '../../../base/processes/process-identity.ts';
import { Refusal } from '../../../base/refusal.ts';
import { randomId } from '../../../base/text.ts';
import { withExactFile } from './exact-path.ts';
import { rewriteFile } from './save-file.ts';

// A file keeps its inode, links and attributes only if it is written in place, and such a write can be interrupted. So
// its old and new text go into a journal entry first, from which the writer or the next command restores the old one.

const entrySchema = v.object({
  owner: identitySchema,
  path: v.string(),
  before: v.string(),
  after: v.string(),
});

type Rewrite = Omit<v.InferOutput<typeof entrySchema>, 'owner'>;

/** An entry that is still incomplete after this long was interrupted, before its file was touched. */
const UNFINISHED_MS = 60_000;

function rollBack(rewrite: Rewrite, id: string): void {
  const { path } = rewrite;
  const before = Buffer.from(rewrite.before);
  const after = Buffer.from(rewrite.after);
  const found = ifPresent(() => withExactFile(path, constants.O_RDONLY, (descriptor) => readFileSync(descriptor)));
  if (!found || found.equals(before) || found.equals(after)) return;
  const isTorn = found.length >= before.length && found.every((byte, at) => byte === before[at] || byte === after[at]);
  if (isTorn) rewriteFile(path, before);
  // Someone has edited the file since, so the old text is saved beside it.
  else writeFileSync(`${path}.before-${id}`, before, { flag: 'wx', mode: PRIVATE_FILE });
}

/** Replaces a file's text in place, wholly or not at all. */
export function rewriteWhole(journal: string, rewrite: Rewrite): void {
  const id = randomId();
  const entry = join(journal, id);
  let touched = false;
  try {
    const text = JSON.stringify({ owner: thisProcess(), ...rewrite });
    inFolder(journal, () => writeFileSync(entry, text, { flag: 'wx', mode: PRIVATE_FILE, flush: true }));
    flushPath(journal);
    touched = true;
    rewriteFile(rewrite.path, Buffer.from(rewrite.after));
  } catch (error) {
    try {
      if (touched) rollBack(rewrite, id);
    } catch {
      const hint = `Its old text is safe in ${entry}, and is put back after this work has ended.`;
      throw new Refusal('damaged', `only partly written (${(error as Error).message})`, hint);
    }
    rmSync(entry, { force: true });
    throw error;
  }
  rmSync(entry, { force: true });
}

/** Restores the files that killed writers left half written. */
export function mendRewrites(journal: string): void {
  for (const id of namesIn(journal)) {
    const entry = join(journal, id);
    try {
      const { value } = readJson(entry, entrySchema, 0);
      if (value ? isAlive(value.owner) : Date.now() - statSync(entry).mtimeMs < UNFINISHED_MS) continue;
      if (value) rollBack(value, id);
      rmSync(entry, { force: true });
    } catch {
      // The entry stays for the next call.
    }
  }
}
