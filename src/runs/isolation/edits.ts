import { isUtf8 } from 'node:buffer';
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
import { MASK } from '../../base/secrets.ts';
import { changesFolder } from '../record/run-store.ts';
import type { Run } from '../run.ts';
import type { ChangedFile } from './file-changes.ts';
import { Git, NO_SETTINGS } from './git.ts';
import type { Content } from './put-file.ts';
import { contentAt, isLink } from './put-file.ts';
import type { Step } from './write-files.ts';

// The edits that the file tools of a run in place have made. Each file has a list of *spans*, with its text before and
// after. Consecutive edits share a span, and someone else's edit in between starts a new one, so that theirs is never
// undone as the run's.

const editsSchema = v.object({
  path: v.string(),
  spans: v.array(v.object({ before: v.optional(v.string()), after: v.string() })),
});
type Edits = v.InferOutput<typeof editsSchema>;

/** Loads node:crypto at the first edit, so that it does not delay every agent's start. */
const hashOf = (text: string): string =>
  process.getBuiltinModule('node:crypto').createHash('sha256').update(text).digest('hex');
const folderOf = ({ settings }: Context, { id }: Run): string => changesFolder(settings.paths.subagents, id);
export const rootOf = (context: Context, run: Run): string => realPath(run.cwd ?? context.cwd());

/** Stored in place of a key. It cannot clash with real text, as the file tools refuse files that contain NUL. */
const placeholderFor = (secret: string): string => `\0${hashOf(secret).slice(0, 12)}\0`;
const PLACEHOLDER = /\0\w{12}\0/g;

function withoutKeys({ settings }: Context, bytes: Buffer): string {
  return settings.secrets.reduce((text, secret) => text.replaceAll(secret, placeholderFor(secret)), bytes.toString());
}

function withKeys({ settings }: Context, text: string): string {
  return text.replace(
    PLACEHOLDER,
    (found) => settings.secrets.find((secret) => placeholderFor(secret) === found) ?? found,
  );
}

/** Not `readJson`: two versions of a large file can exceed its size limit. */
const readEdits = (file: string): Edits | undefined =>
  ifPresent(() => v.parse(editsSchema, JSON.parse(readFileSync(file, 'utf8'))));

export function recordEdit(context: Context, run: Run, change: FileChange): void {
  const path = relative(rootOf(context, run), change.path);
  const file = join(folderOf(context, run), `${hashOf(path)}.json`);
  const spans = readEdits(file)?.spans ?? [];
  const before = change.before && withoutKeys(context, change.before);
  const after = withoutKeys(context, change.after);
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
      (diffOf(path, before, after) ?? tooLarge).replace(PLACEHOLDER, MASK),
    );
    const lines = diffs.flatMap((diff) => diff.split('\n').slice(2));
    const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
    const kind = spans[0]?.before === undefined ? 'added' : 'changed';
    return { path, kind, added: count('+'), removed: count('-'), binary: false, diff: diffs.join('\n') };
  });
}

/** The text with one span undone, or false if a later edit conflicts. Undefined text means that there is no file. */
async function undoSpan(
  git: Git,
  now: string | undefined,
  span: Edits['spans'][number],
): Promise<string | undefined | false> {
  const { before, after } = span;
  if (now === after || now === before) return before;
  if (now === undefined || before === undefined) return false;
  // Git treats text with a NUL as binary, so the placeholders' NULs are swapped for U+FFFF during the merge.
  const sides = Object.entries({ now, after, before });
  for (const [name, text] of sides) writeFileSync(join(git.cwd, name), text.replaceAll('\0', '\uFFFF'));
  const merged = await git.attempt(['merge-file', '--stdout', ...sides.map(([name]) => name)]);
  return merged.code === 0 && merged.stdout.toString().replace(/\uFFFF(\w{12})\uFFFF/g, '\0$1\0');
}

/** A file with all its spans undone, or false if that cannot be done. Undefined means that there is no file. */
async function undoFile(
  context: Context,
  git: Git,
  found: Content | undefined,
  spans: Edits['spans'],
): Promise<Content | undefined | false> {
  if (found && (isLink(found.mode) || !isUtf8(found.bytes))) return false;
  let text = found && withoutKeys(context, found.bytes);
  for (const span of spans.toReversed()) {
    const undone = await undoSpan(git, text, span);
    if (undone === false) return false;
    text = undone;
  }
  if (text === undefined) return undefined;
  const restored = withKeys(context, text);
  // A placeholder is left if its key is no longer in the settings.
  return !restored.includes('\0') && { mode: found?.mode ?? 0o100666, bytes: Buffer.from(restored) };
}

/** The steps that undo the run's edits and keep everyone else's. Refuses if that is impossible for any file. */
export async function undoSteps(context: Context, run: Run): Promise<Step[]> {
  const git = new Git(context.settings, folderOf(context, run), { ...NO_SETTINGS, GIT_DIR: '/dev/null' });
  const steps: Step[] = [];
  const stuck: string[] = [];
  for (const { path, spans } of allEdits(context, run)) {
    const before = contentAt(rootOf(context, run), path);
    const after = await undoFile(context, git, before, spans);
    if (after === false) stuck.push(path);
    else if (before || after) steps.push({ path, before, after });
  }
  if (stuck.length === 0) return steps;
  const message = `the run's changes cannot be taken back without undoing a later edit: ${stuck.join(', ')}`;
  throw new Refusal('conflict', message, `Nothing was changed. Mend by hand what \`subagent diff ${run.id}\` shows.`);
}
