import { existsSync } from 'node:fs';
import * as v from 'valibot';
import { isWithin } from '../../../base/files/real-paths.ts';
import { Refusal } from '../../../base/refusal.ts';
import { plural, shellWord } from '../../../base/text.ts';
import { PRIVATE_NAMES, withoutPrivateKeys } from '../files/private-files.ts';
import { CLOSED_IN_HOME } from '../files/private-places.ts';
import type { Workspace } from '../files/workspace.ts';
import { linesOf, sizeLabel } from '../output.ts';
import { defineTool, type Tool, type ToolResult } from '../tool.ts';
import { GIT_COMMANDS, type GitCommand, parseGitArguments } from './git-arguments.ts';
import { type Git, type GitOutput, openRepository } from './safe-git.ts';

const DEFAULT_COMMITS = 200;
const DIFF_GUARDS = ['--no-ext-diff', '--no-textconv', '--no-color', '--submodule=short', '--relative'];
const GUARDS: Record<GitCommand, string[]> = {
  log: [...DIFF_GUARDS, '--no-show-signature'],
  show: [...DIFF_GUARDS, '--no-show-signature'],
  diff: DIFF_GUARDS,
  status: ['--short', '--branch'],
};

/** Only commits and their ranges are allowed. A blob or a tree has no path that could be checked for privacy. */
async function namesCommits(git: Git, word: string): Promise<boolean> {
  const ends = word
    .replace(/^\^|\^!$/g, '')
    .split(/\.{2,3}/)
    .filter(Boolean);
  if (ends.length === 0 || ends.length > 2 || word.replace(/\{[^}]*\}/g, '').includes(':')) return false;
  for (const end of ends) {
    if ((await git('rev-parse', '--verify', '--quiet', '--end-of-options', `${end}^{commit}`)).code !== 0) return false;
  }
  return true;
}

function exclusions(workspace: Workspace): string[] {
  const closed = workspace.places.closed.filter((path) => isWithin(workspace.root, path));
  const homes = workspace.places.homes.map((home) => workspace.name(home).replace(/[*?[\\]/g, '\\$&'));
  const globs = [
    ...PRIVATE_NAMES.map((name) => `**/${name}`),
    ...homes.flatMap((home) => CLOSED_IN_HOME.map((name) => (home === '.' ? name : `${home}/${name}`))),
  ];
  return [
    ...globs.flatMap((glob) => [glob, `${glob}/**`]).map((glob) => `:(exclude,glob,icase)${glob}`),
    ...closed.map((path) => `:(exclude,literal)${workspace.name(path)}`),
  ];
}

function countOf(command: GitCommand, options: string[], text: string): string {
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  if (command === 'status') return count(/^[^#\n]/gm) === 0 ? 'clean' : plural(count(/^[^#\n]/gm), 'change');
  if (command === 'log' && !options.some((option) => /^--(format|pretty)=/.test(option))) {
    return plural(count(options.includes('--oneline') ? /^[0-9a-f]{4,} /gm : /^commit [0-9a-f]{4,}/gm), 'commit');
  }
  const files = count(/^diff --git /gm);
  if (files > 0) return plural(files, 'file');
  return text === '' && command === 'diff' ? 'no changes' : plural(linesOf(text).length, 'line');
}

function resultOf({ code, stdout, stderr, cut }: GitOutput, summary: (text: string) => string): ToolResult {
  if (code !== 0) return { ok: false, summary: stderr, output: stderr };
  // The last line of a cut text could end inside a key.
  const text = withoutPrivateKeys(cut ? stdout.slice(0, stdout.lastIndexOf('\n') + 1) : stdout);
  if (cut) return { ok: true, summary: `over ${sizeLabel(text.length)}`, output: `${text}[Git had more to say.]` };
  return { ok: true, summary: summary(text), output: text };
}

/** `spec` is `REVISION:PATH`. */
async function showFile(git: Git, spec: string): Promise<ToolResult> {
  const blob = await git('cat-file', 'blob', spec);
  const stdout = withoutPrivateKeys(blob.stdout) === blob.stdout ? blob.stdout : '[left out: it holds a key]';
  return resultOf({ ...blob, stdout }, (text) => sizeLabel(Buffer.byteLength(text)));
}

export const gitTool: Tool = defineTool({
  name: 'git',
  description: `Read the git repository with log, show, diff or status and their common options. Put paths after "--". "show REV:path" gives a file as it was. A log stops at ${DEFAULT_COMMITS} commits unless you give -n.`,
  input: v.object({
    command: v.picklist(GIT_COMMANDS),
    args: v.optional(
      v.pipe(v.array(v.string()), v.maxLength(50), v.description('One argument each, such as ["--since=midnight"]')),
    ),
  }),
  summary: ({ command, args = [] }) => ['git', command, ...args].map(shellWord).join(' '),
  async run({ command, args = [] }, scope) {
    const { workspace } = scope;
    const pathspec = (path: string): string => `./${workspace.name(workspace.resolve(path))}`;
    const { options, words, paths } = parseGitArguments(command, args);
    // Refuses if the working folder is itself private.
    workspace.resolve('.');
    const { git, gitOnSpareIndex, inSubfolder } = await openRepository(scope);

    const [, revision = '', file] = /^([^:{]*):(.+)$/.exec(words[0] ?? '') ?? [];
    if (command === 'show' && file && words.length === 1) return showFile(git, `${revision}:${pathspec(file)}`);

    const revisions: string[] = [];
    for (const word of words) {
      if (command !== 'status' && (await namesCommits(git, word))) revisions.push(word);
      else if (existsSync(workspace.resolve(word))) paths.push(word);
      else {
        const hint = 'Put a pattern or a deleted path after "--".';
        throw new Refusal('not_found', `${word} is no commit or path here`, hint);
      }
    }

    const wholeHistory = command !== 'diff' && command !== 'status' && paths.length === 0 && !inSubfolder;
    const output = await (command === 'diff' ? gitOnSpareIndex : git)(
      command,
      // Before the model's options, so that its own count wins.
      ...(command === 'log' ? [`--max-count=${DEFAULT_COMMITS}`] : []),
      // The exclusions below are only to hide files. Without this, git would also drop merges and other commits.
      ...(wholeHistory ? ['--full-history', '--sparse'] : []),
      ...options.filter((option) => option !== '--porcelain'),
      ...GUARDS[command],
      '--ignore-submodules=dirty',
      ...revisions,
      '--',
      ...(paths.length > 0 ? paths.map(pathspec) : ['.']),
      ...exclusions(workspace),
    );
    return resultOf(output, (text) => countOf(command, options, text));
  },
});
