import { cpSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { withDeadline } from '../../../base/deadline.ts';
import { runProgram } from '../../../base/processes/run-program.ts';
import { errorCode, Refusal } from '../../../base/refusal.ts';
import type { Env } from '../../../base/settings/paths.ts';
import { gitEnvironment } from '../run-command.ts';
import type { ToolScope } from '../tool.ts';

const GIT_SECONDS = 30;
const MOST_CHARS = 1_000_000;

/** Config that could make a read-only command write, run a program or read outside the given paths. */
const OVERRIDES: [string, string][] = [
  ['core.fsmonitor', ''],
  ['core.hooksPath', '/dev/null'],
  ['core.quotePath', 'false'],
  ['core.splitIndex', 'false'],
  ['color.ui', 'false'],
  ['format.pretty', 'medium'],
  ['log.diffMerges', 'separate'],
  ['log.follow', 'false'],
  ['log.showSignature', 'false'],
  ['mailmap.file', '/dev/null'],
  ['status.submoduleSummary', 'false'],
  ['status.relativePaths', 'true'],
];

/** The errors that quote only the arguments, a branch's name or the repository's path. */
const PLAIN_COMPLAINT =
  /^fatal: (your current branch |path '|invalid object name |bad revision |git cat-file |not a git repository \(or any |detected dubious ownership |unknown date format |command line, |header, |options? '-|'[^']*': not an integer$|\S+: no merge base$)/;

/** Cuts any other error short. Git quotes lines that it cannot parse, and their file may be a link to a private one. */
function withoutQuotes(stderr: string): string {
  const fatal = stderr.split('\n').findLast((line) => line.startsWith('fatal: ')) ?? '';
  if (PLAIN_COMPLAINT.test(fatal)) return fatal;
  return `${/^fatal: [a-z -]*[a-z]/i.exec(fatal)?.[0] ?? 'git failed'} (git in a terminal shows the rest)`;
}

export interface GitOutput {
  code: number;
  stdout: string;
  stderr: string;
  /** Git was stopped because it had printed too much. */
  cut: boolean;
}

export type Git = (...args: string[]) => Promise<GitOutput>;

function gitWith({ settings, workspace, job, signal }: ToolScope, overrides: [string, string][], more: Env = {}): Git {
  // Unlike -c, these variables can name a filter that has `=` in its name.
  const config = overrides.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  const env = {
    ...gitEnvironment(settings),
    ...Object.fromEntries(config),
    GIT_TERMINAL_PROMPT: '0',
    GIT_NO_LAZY_FETCH: '1',
    GIT_CONFIG_COUNT: `${overrides.length}`,
  };
  return async (...args) => {
    const output = { code: 0, stdout: '', stderr: '', cut: false };
    const limit = { seconds: GIT_SECONDS, late: new Error(`git took over ${GIT_SECONDS} s`), signal };
    try {
      output.code = await withDeadline(limit, (deadline) =>
        runProgram({
          file: 'git',
          args: ['--no-pager', ...args],
          cwd: workspace.root,
          env: { ...env, ...more },
          job,
          plainStreams: true,
          signal: deadline.signal,
          onOutput(text, stream): void {
            if (output.cut) return;
            output[stream] += text;
            output.cut = output[stream].length > MOST_CHARS;
            if (output.cut) deadline.abort('enough');
          },
        }),
      );
    } catch (error) {
      if (errorCode(error) === 'ENOENT') throw new Refusal('not_found', 'git is not installed');
      if (!output.cut || signal.aborted) throw error;
    }
    return { ...output, stderr: output.code === 0 ? '' : withoutQuotes(output.stderr) };
  };
}

export interface Repository {
  git: Git;
  /** For `git diff`, which needs to refresh the index, and writes it whatever GIT_OPTIONAL_LOCKS says. */
  gitOnSpareIndex: Git;
  inSubfolder: boolean;
}

/** Git for the workspace's repository, with every program that its configuration names switched off. */
export async function openRepository(scope: ToolScope): Promise<Repository> {
  const plain = gitWith(scope, OVERRIDES);
  const [place, config] = await Promise.all([
    plain('rev-parse', '--is-inside-work-tree', '--show-prefix', '--git-path', 'index'),
    plain('config', '--list', '--null'),
  ]);
  const [inside, prefix, indexPath = ''] = place.stdout.split('\n');
  if (inside !== 'true') throw new Refusal('not_found', 'not a git repository', place.stderr);
  const entries = config.stdout.split('\0');
  // A git before 2.31 ignores the overrides.
  if (config.cut || config.code !== 0 || !entries.includes('core.hookspath\n/dev/null')) {
    throw new Refusal(
      'blocked',
      'git cannot be run safely',
      'It needs git 2.31 or later, and a readable configuration.',
    );
  }
  const filters = new Set(entries.flatMap((entry) => /^(filter\.[^\n]*)\.\w+(?:\n|$)/.exec(entry)?.[1] ?? []));
  // A name that is not UTF-8 cannot be written back, so its filter could not be switched off.
  if ([...filters].some((filter) => filter.includes('\uFFFD')))
    throw new Refusal('blocked', 'git cannot be run safely');
  const noFilters = [...filters].flatMap((filter) =>
    ['clean', 'smudge', 'process', 'required'].map((key): [string, string] => [`${filter}.${key}`, '']),
  );
  const overrides = [...OVERRIDES, ...noFilters];
  const gitOnSpareIndex: Git = async (...args) => {
    const index = resolve(scope.workspace.root, indexPath);
    const folder = mkdtempSync(join(tmpdir(), 'arka-git-'));
    const spare = join(folder, 'index');
    try {
      // Git needs the index's mtime to tell which files may have changed.
      if (existsSync(index)) cpSync(index, spare, { dereference: true, preserveTimestamps: true });
      return await gitWith(scope, overrides, { GIT_INDEX_FILE: spare })(...args);
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  };
  return { git: gitWith(scope, overrides), gitOnSpareIndex, inSubfolder: prefix !== '' };
}
