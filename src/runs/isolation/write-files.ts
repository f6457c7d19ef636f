import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as v from 'valibot';
import type { Context } from '../../base/context.ts';
import { flushPath, makeFolder } from '../../base/files/files.ts';
import { saveJson } from '../../base/files/json-file.ts';
import { explain, Refusal } from '../../base/refusal.ts';
import { changesFolder, storedRun, updateRun } from '../record/run-store.ts';
import type { Changes, Run } from '../run.ts';
import { type Content, clearStaged, holds, putFile } from './put-file.ts';
import { loadJson, removeFolder } from './store.ts';

// Several files cannot be replaced atomically. So each file's old and new content is saved in a journal first, and the
// run's record is written last. Whoever finds the journal while the record still says `pending` rolls the files back.
// If it says `discarded`, they finish deleting the run's copy.

export interface Step {
  path: string;
  before?: Content;
  after?: Content;
}

const sideSchema = v.optional(v.object({ mode: v.number(), start: v.number(), end: v.number() }));
const journalSchema = v.object({
  id: v.string(),
  root: v.string(),
  steps: v.array(v.object({ path: v.string(), before: sideSchema, after: sideSchema })),
});
type Side = v.InferOutput<typeof sideSchema>;

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export const journalFolder = ({ settings }: Context): string => join(settings.paths.subagents, '.applying');

function saveJournal(folder: string, id: string, root: string, steps: Step[]): void {
  const pieces: Buffer[] = [];
  let end = 0;
  const side = (content: Content | undefined): Side => {
    if (!content) return undefined;
    pieces.push(content.bytes);
    end += content.bytes.length;
    return { mode: content.mode, start: end - content.bytes.length, end };
  };
  const listed = steps.map(({ path, before, after }) => ({ path, before: side(before), after: side(after) }));
  makeFolder(folder);
  writeFileSync(join(folder, 'bytes'), Buffer.concat(pieces), { flush: true });
  saveJson(join(folder, 'steps.json'), { id, root, steps: listed });
}

/** Fsyncs every folder above the steps' files, as a step may have created or removed any of them. */
function flushFolders(root: string, steps: Pick<Step, 'path'>[]): void {
  const folders = new Set(steps.map(({ path }) => dirname(path)));
  for (const folder of folders) folders.add(dirname(folder));
  for (const folder of folders) flushPath(join(root, folder));
}

/** A file that someone has changed since is left as it is. */
function rollBack(folder: string, { root, steps }: v.InferOutput<typeof journalSchema>): void {
  const bytes = readFileSync(join(folder, 'bytes'));
  const content = (side: Side): Content | undefined =>
    side && { mode: side.mode, bytes: bytes.subarray(side.start, side.end) };
  for (const { path, before, after } of steps.toReversed()) {
    clearStaged(root, path);
    if (holds(root, path, content(after))) putFile(root, path, content(before));
  }
  flushFolders(root, steps);
}

/** Rolls back or completes what the journal describes, and removes it. Call it under the review lock. */
export function closeJournal(context: Context): void {
  const folder = journalFolder(context);
  const journal = loadJson(join(folder, 'steps.json'), journalSchema);
  if (journal) {
    const review = storedRun(context, journal.id)?.changes?.review ?? 'pending';
    if (review === 'pending' && existsSync(journal.root)) rollBack(folder, journal);
    if (review === 'discarded') removeFolder(changesFolder(context.settings.paths.subagents, journal.id));
  }
  // First, so that a kill cannot leave the steps without their bytes.
  rmSync(join(folder, 'steps.json'), { force: true });
  removeFolder(folder);
}

export async function recordReview(context: Context, run: Run, changes: Changes): Promise<Run> {
  return (await updateRun(context, run.id, (stored) => ({ ...stored, changes }))) ?? run;
}

/** Writes every step below `root` and records the review, or does neither. Call it under the review lock. */
export async function writeFiles(context: Context, run: Run, root: string, steps: Step[], done: Changes): Promise<Run> {
  // Deletions go first, as a folder may replace a file of the same name.
  const ordered = [...steps.filter(({ after }) => !after), ...steps.filter(({ after }) => after)];
  const ignoreSignal = (): void => {};
  for (const signal of SIGNALS) process.on(signal, ignoreSignal);
  let current = '';
  try {
    saveJournal(journalFolder(context), run.id, root, ordered);
    for (const { path, before, after } of ordered) {
      current = path;
      if (!holds(root, path, before)) throw new Error('it changed just now, or something else stands in its place');
      putFile(root, path, after);
    }
    current = '';
    flushFolders(root, ordered);
    return await recordReview(context, run, done);
  } catch (error) {
    if (current === '') throw error;
    throw new Refusal('conflict', `${current} cannot be written: ${explain(error).message}`, 'Nothing was changed.');
  } finally {
    for (const signal of SIGNALS) process.off(signal, ignoreSignal);
    closeJournal(context);
  }
}
