import { accessSync, chmodSync, constants, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import * as v from 'valibot';
import { Refusal } from '../../base/refusal.ts';
import { masked } from '../../base/secrets.ts';
import { plural, randomId } from '../../base/text.ts';
import { sizeLabel } from './output.ts';
import { pathInput } from './read-tools.ts';
import { defineTool, type Tool, type ToolResult, type ToolScope } from './tool.ts';

const DIFF_MS = 2000;
/** The person is shown all of a change or none of it. */
const DIFF_CHARS = 500_000;

function diffOf(name: string, before: string | undefined, after: string): string {
  const from = before === undefined ? '/dev/null' : `a/${name}`;
  const options = { context: 3, timeout: DIFF_MS, headerOptions: FILE_HEADERS_ONLY };
  const diff = createTwoFilesPatch(from, `b/${name}`, before ?? '', after, undefined, undefined, options);
  if (diff === undefined || diff.length > DIFF_CHARS) {
    throw new Refusal('too_large', 'too large to review', 'Make the change in smaller edits.');
  }
  return diff.trimEnd();
}

/** A crash leaves the old file or the new one, never a part. */
function replaceFile(path: string, text: string, exists: boolean): void {
  if (exists) accessSync(path, constants.W_OK);
  mkdirSync(dirname(path), { recursive: true });
  const draft = join(dirname(path), `.arka-${randomId()}.tmp`);
  try {
    writeFileSync(draft, text, { flag: 'wx', flush: true, mode: exists ? 0o600 : 0o666 });
    if (exists) chmodSync(draft, statSync(path).mode);
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

async function changeFile(scope: ToolScope, path: string, change: (before?: string) => string): Promise<ToolResult> {
  const { workspace } = scope;
  const real = workspace.resolve(path);
  const name = workspace.name(real);
  const before = workspace.read(real, { exact: true });
  const after = change(before);
  if (after === before) return { ok: true, summary: 'unchanged', output: `${name} already has this content.` };
  const diff = diffOf(name, before, after);
  const summary = `${before === undefined ? 'create' : 'change'} ${name}`;
  await scope.permit({ grant: 'write', summary, detail: diff, folder: workspace.root });
  if (workspace.resolve(path) !== real || workspace.read(real, { exact: true }) !== before) {
    throw new Refusal('conflict', 'changed meanwhile', `Nothing was written. Read ${name} again.`);
  }
  replaceFile(real, after, before !== undefined);
  return { ok: true, summary: `wrote ${sizeLabel(Buffer.byteLength(after))}`, output: `Wrote ${name}.`, diff };
}

/** A model reads and writes plain newlines, whatever the file has. */
function withLineEndsOf(file: string, text: string): string {
  return file.includes('\r\n') && !/(?<!\r)\n/.test(file) ? text.replace(/\r?\n/g, '\r\n') : text;
}

export const writeFileTool: Tool = defineTool({
  name: 'write_file',
  description: 'Create a text file, or replace all of one. The person may be asked first.',
  grant: 'write',
  input: v.object({ path: pathInput, content: v.string() }),
  summary: ({ path }) => `write ${path}`,
  run: ({ path, content }, scope) =>
    changeFile(scope, path, (before = '') => {
      // The model saw the mask, and would write that over the key.
      if (masked(before, scope.settings.secrets) !== before) {
        throw new Refusal('blocked', 'holds a key', 'Change it with edit_file, which leaves the key in place.');
      }
      const mark = before.startsWith('\uFEFF') && !content.startsWith('\uFEFF') ? '\uFEFF' : '';
      return mark + withLineEndsOf(before, content);
    }),
});

export const editFileTool: Tool = defineTool({
  name: 'edit_file',
  description:
    'Replace exact text in a file. It must occur once, unless replace_all is set. The person may be asked first.',
  grant: 'write',
  input: v.object({
    path: pathInput,
    old_text: v.pipe(v.string(), v.minLength(1)),
    new_text: v.string(),
    replace_all: v.optional(v.boolean()),
  }),
  summary: ({ path }) => `edit ${path}`,
  run: ({ path, old_text, new_text, replace_all }, scope) =>
    changeFile(scope, path, (before) => {
      if (before === undefined) throw new Refusal('not_found', 'not found', 'Create it with write_file.');
      const parts = before.split(withLineEndsOf(before, old_text));
      if (parts.length === 1)
        throw new Refusal('invalid', 'text not found', 'Read the file, and copy the text exactly.');
      if (parts.length > 2 && !replace_all) {
        throw new Refusal(
          'invalid',
          `text found ${plural(parts.length - 1, 'time')}`,
          'Include more of what is around it.',
        );
      }
      return parts.join(withLineEndsOf(before, new_text));
    }),
});
