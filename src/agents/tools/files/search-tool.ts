import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createContext, Script } from 'node:vm';
import * as v from 'valibot';
import { ifPresent } from '../../../base/files/files.ts';
import { errorCode, orUndefined, Refusal } from '../../../base/refusal.ts';
import { masked } from '../../../base/secrets.ts';
import { firstChars, plural } from '../../../base/text.ts';
import { breather } from '../../../base/wait.ts';
import { linesOf } from '../output.ts';
import { defineTool, type Tool } from '../tool.ts';
import { withExactFolder } from './exact-path.ts';
import { pathInput } from './read-tools.ts';
import type { Workspace } from './workspace.ts';

const MOST_HITS = 200;
const LINE_CHARS = 240;
const FILE_MS = 1000;
const SEARCH_MS = 20_000;
const GENERATED = ['node_modules', 'dist', 'target', '.venv', 'venv', '__pycache__', '.cache', '.next'];

/** Links are not followed: what they lead to is either outside, or found under its own name. */
function* filesUnder(folder: string, workspace: Workspace): Generator<string> {
  try {
    for (const entry of withExactFolder(folder, (pinned) => readdirSync(pinned, { withFileTypes: true }))) {
      const path = join(folder, entry.name);
      if (workspace.isPrivate(path)) continue;
      if (entry.isFile()) yield path;
      else if (entry.isDirectory() && !GENERATED.includes(entry.name)) yield* filesUnder(path, workspace);
    }
  } catch {
    // A folder that cannot be read has nothing to find.
  }
}

/** Returns the indexes of matching lines. It runs in `vm`, whose timeout is the only way to stop a runaway regex. */
function lineMatcher(pattern: RegExp): (lines: string[]) => number[] {
  const script = new Script('match()');
  const context = createContext();
  return (lines) => {
    context.match = (): number[] => lines.flatMap((line, index) => (pattern.test(line) ? [index] : []));
    try {
      return script.runInContext(context, { timeout: FILE_MS });
    } catch (error) {
      if (errorCode(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      throw new Refusal('invalid', 'pattern too slow', 'Use a simpler one, without nested repeats.');
    }
  };
}

/** Empty for a file that is binary, huge, private or unreadable. */
function searchableText(workspace: Workspace, file: string): string {
  return orUndefined(() => workspace.read(file)) ?? '';
}

export const searchTool: Tool = defineTool({
  name: 'search',
  description: `Find the lines that match a JavaScript regular expression in the files under a path. Skips ${GENERATED.join(', ')} unless the path is inside one.`,
  input: v.object({
    pattern: v.pipe(v.string(), v.maxLength(1000)),
    path: v.optional(pathInput),
    ignore_case: v.optional(v.boolean()),
    file_names: v.optional(v.pipe(v.boolean(), v.description('Match the paths of files, not their lines'))),
  }),
  summary: ({ pattern, path }) => `search ${pattern}${path && path !== '.' ? ` in ${path}` : ''}`,
  async run({ pattern, path = '.', ignore_case, file_names }, { workspace, settings, signal }) {
    const start = workspace.resolve(path);
    const stats = ifPresent(() => statSync(start));
    if (!stats) throw new Refusal('not_found', 'not found');
    const matching = lineMatcher(new RegExp(pattern, ignore_case ? 'i' : ''));
    const breathe = breather();
    const deadline = Date.now() + SEARCH_MS;
    const hits: string[] = [];
    let cut = false;
    for (const file of stats.isDirectory() ? filesUnder(start, workspace) : [start]) {
      await breathe();
      signal.throwIfAborted();
      const name = workspace.name(file);
      // Masked before matching, or repeated searches could reveal a key letter by letter.
      const lines = file_names ? [name] : linesOf(masked(searchableText(workspace, file), settings.secrets));
      for (const index of matching(lines).slice(0, MOST_HITS + 1)) {
        hits.push(file_names ? name : `${name}:${index + 1}: ${firstChars(lines[index] ?? '', LINE_CHARS)}`);
      }
      cut = hits.length > MOST_HITS || Date.now() > deadline;
      if (cut) break;
    }
    const shown = hits.slice(0, MOST_HITS);
    const more = cut ? ['[The search stopped early. Narrow the pattern or the path.]'] : [];
    const summary = `${plural(shown.length, 'hit')}${cut ? ' or more' : ''}`;
    return { ok: true, summary, output: [...shown, ...more].join('\n') };
  },
});
