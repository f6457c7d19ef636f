import { accessSync, constants } from 'node:fs';
import * as v from 'valibot';
import { Refusal } from '../../../base/refusal.ts';
import { masked } from '../../../base/secrets.ts';
import { plural } from '../../../base/text.ts';
import { diffOf } from '../diff.ts';
import { sizeLabel } from '../output.ts';
import { defineTool, type Tool, type ToolResult, type ToolScope } from '../tool.ts';
import { plainLineEnds, withLineEndsOf } from './line-ends.ts';
import { pathInput } from './read-tools.ts';
import { rewriteWhole } from './rewrite-journal.ts';
import { createFile } from './save-file.ts';

type Change = (before: string | undefined, real: string) => string;

async function changeFile(scope: ToolScope, path: string, change: Change): Promise<ToolResult> {
  const { settings, workspace, access, permit } = scope;
  const real = workspace.resolve(path, { toWrite: true });
  const name = workspace.name(real);
  const before = workspace.read(real, { exact: true });
  const after = change(before, real);
  if (after === before) return { ok: true, summary: 'unchanged', output: `${name} already has this content.` };
  if (before !== undefined) accessSync(real, constants.W_OK);
  const diff = diffOf(name, before, after);
  const confined = access.isolation !== undefined;
  if (diff === undefined && !confined && !access.allow.includes('write')) {
    throw new Refusal('too_large', 'too large to review', 'Make the change in smaller edits.');
  }
  const summary = `${before === undefined ? 'create' : 'change'} ${name}`;
  await permit({ grant: 'write', summary, detail: diff ?? '', folder: workspace.root, confined });
  if (workspace.resolve(path) !== real || workspace.read(real, { exact: true }) !== before) {
    throw new Refusal('conflict', 'changed meanwhile', `Nothing was written. Read ${name} again.`);
  }
  const bytes = Buffer.from(after);
  access.onFileChange?.({ path: real, before: before === undefined ? undefined : Buffer.from(before), after: bytes });
  if (before === undefined) createFile(real, bytes);
  else rewriteWhole(settings.paths.rewrites, { path: real, before, after });
  workspace.seen.changed(real, before, after);
  return { ok: true, summary: `wrote ${sizeLabel(bytes.length)}`, output: `Wrote ${name}.`, diff };
}

export const writeFileTool: Tool = defineTool({
  name: 'write_file',
  description: 'Create a text file, or replace all of one that you have read. The person may be asked first.',
  grant: 'write',
  input: v.object({ path: pathInput, content: v.string() }),
  summary: ({ path }) => `write ${path}`,
  run: ({ path, content }, scope) =>
    changeFile(scope, path, (found, real) => {
      const before = found ?? '';
      // The model has seen only the mask, and would overwrite the key with it.
      if (masked(before, scope.settings.secrets) !== before) {
        throw new Refusal('blocked', 'holds a key', 'Change it with edit_file, which leaves the key in place.');
      }
      scope.workspace.seen.requireKnown(real, found);
      const bom = before.startsWith('\uFEFF') && !content.startsWith('\uFEFF') ? '\uFEFF' : '';
      return withLineEndsOf(before, bom + content);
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
      const lineEnd = before.includes('\r') && !before.includes('\n') ? '\r' : '\n';
      const asInFile = (text: string): string => plainLineEnds(text).replaceAll('\n', lineEnd);
      const parts = plainLineEnds(before).split(asInFile(old_text));
      if (parts.length === 1)
        throw new Refusal('invalid', 'text not found', 'Read the file, and copy the text exactly.');
      if (parts.length > 2 && !replace_all) {
        throw new Refusal(
          'invalid',
          `text found ${plural(parts.length - 1, 'time')}`,
          'Include more of what is around it.',
        );
      }
      return withLineEndsOf(before, parts.join(asInFile(new_text)));
    }),
});
