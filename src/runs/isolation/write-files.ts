import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as v from 'valibot';
import type { Context } from '../../base/context.ts';
import { flushPath, makeFolder } from '../../base/files/files.ts';
import { saveJson } from '../../base/files/json-file.ts';
import { explain, Refusal } from '../../base/refusal.ts';
import { changesFolder, readRunRecord, updateRun } from '../record/run-store.ts';
import type { Changes, Run } from '../run.ts';
import { type Content, clearStaged, holds, putFile } from './put-file.ts';
import { loadJson, removeFolder } from './store.ts';

// Several files cannot be replaced at once. So both sides of every step are saved first, and the run's record is
// written last: until it says that the review is done, whoever finds the journal takes the steps back. Once it
// says `discarded`, they remove what the run had changed.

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

/** Each folder on the way to the steps' files, once: a step may have made or removed any of them. */
function flushFolders(root: string, steps: Pick<Step, 'path'>[]): void {
  const folders = new Set(steps.map(({ path }) => dirname(path)));
  for (const folder of folders) folders.add(dirname(folder));
  for (const folder of folders) flushPath(join(root, folder));
}

/** Call it under the review lock. A file that someone has changed since is left as it is. */
export function undoUnfinished(context: Context): void {
  const folder = journalFolder(context);
  const journal = loadJson(join(folder, 'steps.json'), journalSchema);
  const { subagents } = context.settings.paths;
  const review = journal && readRunRecord(subagents, journal.id).value?.changes?.review;
  if (journal && (review ?? 'pending') === 'pending' && existsSync(journal.root)) {
    const bytes = readFileSync(join(folder, 'bytes'));
    const content = (side: Side): Content | undefined =>
      side && { mode: side.mode, bytes: bytes.subarray(side.start, side.end) };
    for (const { path, before, after } of journal.steps.toReversed()) {
      clearStaged(journal.root, path);
      if (holds(journal.root, path, content(after))) putFile(journal.root, path, content(before));
    }
    flushFolders(journal.root, journal.steps);
  }
  if (journal && review === 'discarded') removeFolder(changesFolder(subagents, journal.id));
  rmSync(join(folder, 'steps.json'), { force: true });
  removeFolder(folder);
}

export async function recordReview(context: Context, run: Run, changes: Changes): Promise<Run> {
  const folder = context.settings.paths.subagents;
  return (await updateRun(folder, run.id, context.now(), (stored) => ({ ...stored, changes }))) ?? run;
}

/** Takes every step below `root` and records the review, or does neither. Call it under the review lock. */
export async function writeFiles(context: Context, run: Run, root: string, steps: Step[], done: Changes): Promise<Run> {
  // A file may give way to a folder of the same name.
  const ordered = [...steps.filter(({ after }) => !after), ...steps.filter(({ after }) => after)];
  const finishFirst = (): void => {};
  for (const signal of SIGNALS) process.on(signal, finishFirst);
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
    for (const signal of SIGNALS) process.off(signal, finishFirst);
    undoUnfinished(context);
  }
}
