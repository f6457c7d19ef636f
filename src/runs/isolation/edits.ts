import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import * as v from 'valibot';
import { diffOf } from '../../agents/tools/diff.ts';
import type { FileChange } from '../../agents/tools/tool.ts';
import type { Context } from '../../base/context.ts';
import { ifPresent, namesIn } from '../../base/files/files.ts';
import { saveJson } from '../../base/files/json-file.ts';
import { realPath } from '../../base/files/real-paths.ts';
import { Refusal } from '../../base/refusal.ts';
import { changesFolder } from '../record/run-store.ts';
import type { Run } from '../run.ts';
import type { ChangedFile } from './file-changes.ts';
import { Git, NO_SETTINGS } from './git.ts';
import { contentAt, isLink } from './put-file.ts';
import type { Step } from './write-files.ts';

// What the file tools of a run in place have changed. A file has one *span* for each stretch of the run's edits that
// nobody else's came between, so that another's edit is never taken for the run's.

const editsSchema = v.object({
  path: v.string(),
  spans: v.array(v.object({ before: v.optional(v.string()), after: v.string() })),
});
type Edits = v.InferOutput<typeof editsSchema>;

const hashOf = (text: string): string => createHash('sha256').update(text).digest('hex');
const folderOf = ({ settings }: Context, { id }: Run): string => changesFolder(settings.paths.subagents, id);
export const rootOf = (context: Context, run: Run): string => realPath(run.cwd ?? context.cwd());

/** Keys are never stored. The file tools take no text with a NUL in it, so this can stand in for one. */
const standIn = (secret: string): string => `\0${hashOf(secret).slice(0, 12)}\0`;
const STAND_IN = /\0\w{12}\0/g;

function withoutKeys({ settings }: Context, bytes: Buffer): string {
  return settings.secrets.reduce((text, secret) => text.replaceAll(secret, standIn(secret)), bytes.toString());
}

function withKeys({ settings }: Context, text: string): string {
  return text.replace(STAND_IN, (found) => settings.secrets.find((secret) => standIn(secret) === found) ?? found);
}

/** Not `readJson`, whose limit two sides of a large file would pass. */
const readEdits = (file: string): Edits | undefined =>
  ifPresent(() => v.parse(editsSchema, JSON.parse(readFileSync(file, 'utf8'))));

export function recordEdit(context: Context, run: Run, change: FileChange): void {
  const path = relative(rootOf(context, run), change.path);
  const file = join(folderOf(context, run), `${hashOf(path)}.json`);
  const spans = readEdits(file)?.spans ?? [];
  const [before, after] = [change.before && withoutKeys(context, change.before), withoutKeys(context, change.after)];
  const last = spans.at(-1);
  if (last && last.after === before) last.after = after;
  else spans.push({ before, after });
  saveJson(file, { path, spans });
}

function allEdits(context: Context, run: Run): Edits[] {
  const folder = folderOf(context, run);
  return namesIn(folder, '.json')
    .flatMap((name) => readEdits(join(folder, name)) ?? [])
    .map(({ path, spans }) => ({ path, spans: spans.filter(({ before, after }) => before !== after) }))
    .filter(({ spans }) => spans.length > 0)
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

export function editedFiles(context: Context, run: Run): ChangedFile[] {
  return allEdits(context, run).map(({ path, spans }) => {
    const tooLarge = `--- a/${path}\n+++ b/${path}\n[The change is too large to show.]`;
    const diffs = spans.map(({ before, after }) =>
      (diffOf(path, before, after) ?? tooLarge).replace(STAND_IN, '[hidden]'),
    );
    const lines = diffs.flatMap((diff) => diff.split('\n').slice(2));
    const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
    const kind = spans[0]?.before === undefined ? 'added' : 'changed';
    return { path, kind, added: count('+'), removed: count('-'), binary: false, diff: diffs.join('\n') };
  });
}

/** The text without one span's changes, or false where a later edit is in the way. Undefined is no file. */
async function undoSpan(
  git: Git,
  now: string | undefined,
  span: Edits['spans'][number],
): Promise<string | undefined | false> {
  const { before, after } = span;
  if (now === after || now === before) return before;
  if (now === undefined || before === undefined) return false;
  // Git takes text with a NUL for binary.
  const sides = Object.entries({ now, after, before });
  for (const [name, text] of sides) writeFileSync(join(git.cwd, name), text.replaceAll('\0', '\uFFFF'));
  const merged = await git.attempt(['merge-file', '--stdout', ...sides.map(([name]) => name)]);
  return merged.code === 0 && merged.stdout.toString().replace(/\uFFFF(\w{12})\uFFFF/g, '\0$1\0');
}

/** The steps that take the run's edits back and keep everyone else's. Refuses if any file has no such step. */
export async function undoSteps(context: Context, run: Run): Promise<Step[]> {
  const git = new Git(context.settings, folderOf(context, run), { ...NO_SETTINGS, GIT_DIR: '/dev/null' });
  const [steps, stuck]: [Step[], string[]] = [[], []];
  for (const { path, spans } of allEdits(context, run)) {
    const found = contentAt(rootOf(context, run), path);
    const isText = !found || (!isLink(found.mode) && Buffer.from(found.bytes.toString()).equals(found.bytes));
    let text = isText && found && withoutKeys(context, found.bytes);
    for (const span of spans.toReversed()) if (text !== false) text = await undoSpan(git, text, span);
    const restored = text && withKeys(context, text);
    if (restored === false || restored?.includes('\0')) stuck.push(path);
    else if (restored !== undefined) {
      steps.push({ path, before: found, after: { mode: found?.mode ?? 0o100666, bytes: Buffer.from(restored) } });
    } else if (found) steps.push({ path, before: found });
  }
  if (stuck.length === 0) return steps;
  const message = `the run's changes cannot be taken back without undoing a later edit: ${stuck.join(', ')}`;
  throw new Refusal('conflict', message, `Nothing was changed. Mend by hand what \`subagent diff ${run.id}\` shows.`);
}
