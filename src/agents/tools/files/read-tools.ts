import { type Dirent, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { ifPresent } from '../../../base/files/files.ts';
import { Refusal } from '../../../base/refusal.ts';
import { masked } from '../../../base/secrets.ts';
import { firstChars, plural } from '../../../base/text.ts';
import { bodyChars, linesOf, sizeLabel } from '../output.ts';
import { defineTool, type Tool } from '../tool.ts';
import { withExactFolder } from './exact-path.ts';

const MOST_ENTRIES = 1000;

export const pathInput = v.pipe(v.string(), v.maxLength(4096), v.description('Relative to the working folder'));
const lineCount = v.optional(v.pipe(v.number(), v.integer(), v.minValue(1)));

export const readFileTool: Tool = defineTool({
  name: 'read_file',
  description: 'Read a text file. A long one comes in parts: give start_line to read on.',
  input: v.object({ path: pathInput, start_line: lineCount, max_lines: lineCount }),
  summary: ({ path, start_line = 1 }) => `read ${path}${start_line > 1 ? ` from line ${start_line}` : ''}`,
  async run({ path, start_line = 1, max_lines = Number.POSITIVE_INFINITY }, { workspace, settings, maxChars }) {
    const real = workspace.resolve(path);
    const text = workspace.read(real);
    if (text === undefined) throw new Refusal('not_found', 'not found');
    const lines = linesOf(masked(text, settings.secrets).replace(/^\uFEFF/, ''));
    if (start_line > Math.max(1, lines.length))
      throw new Refusal('invalid', `has only ${plural(lines.length, 'line')}`);
    const shown: string[] = [];
    let room = bodyChars(maxChars);
    for (const line of lines.slice(start_line - 1, start_line - 1 + max_lines)) {
      if (line.length > room && shown.length > 0) break;
      shown.push(line.length > room ? `${firstChars(line, room)} [the line is cut]` : line);
      room -= line.length + 1;
    }
    const next = start_line + shown.length;
    workspace.seen.read(real, text, start_line, next <= lines.length ? next : undefined);
    const more =
      next <= lines.length ? `\n[${plural(lines.length, 'line')} in all. Go on with start_line ${next}.]` : '';
    const summary = more || start_line > 1 ? `lines ${start_line}-${next - 1}` : sizeLabel(Buffer.byteLength(text));
    return { ok: true, summary, output: shown.join('\n') + more };
  },
});

function listedName(entry: Dirent): string {
  if (entry.isDirectory()) return `${entry.name}/`;
  return entry.isSymbolicLink() ? `${entry.name}@` : entry.name;
}

export const listFilesTool: Tool = defineTool({
  name: 'list_files',
  description: 'List one folder. Folders end in / and links in @.',
  input: v.object({ path: v.optional(pathInput) }),
  summary: ({ path }) => `list ${path || '.'}`,
  async run({ path = '.' }, { workspace }) {
    const folder = workspace.resolve(path);
    const stats = ifPresent(() => statSync(folder));
    if (!stats?.isDirectory()) throw new Refusal('not_found', stats ? 'not a folder' : 'not found');
    const names = withExactFolder(folder, (pinned) => readdirSync(pinned, { withFileTypes: true }))
      .filter((entry) => !workspace.isPrivate(join(folder, entry.name)))
      .map(listedName)
      .sort();
    const more = names.length > MOST_ENTRIES ? [`[and ${names.length - MOST_ENTRIES} more]`] : [];
    return {
      ok: true,
      summary: plural(names.length, 'item'),
      output: [...names.slice(0, MOST_ENTRIES), ...more].join('\n'),
    };
  },
});
