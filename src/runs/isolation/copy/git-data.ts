import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isPrivateName } from '../../../agents/tools/files/private-files.ts';
import { ifPresent } from '../../../base/files/files.ts';
import { realPath } from '../../../base/files/real-paths.ts';
import { NO_SETTINGS, nulEnded } from '../git.ts';
import { type Copy, writeGitDir } from './copy.ts';
import { packOpenHistory } from './history.ts';

/** `info/attributes` overrides every .gitattributes, so files are stored and merged byte for byte. */
const RAW_FILES = '* -text -eol -filter -ident -working-tree-encoding !diff !merge !conflict-marker-size\n';
const LEDGER_SETTINGS = '[core]\nprotectHFS\nlooseCompression = 1\n[merge]\ndirectoryRenames = false\n';
const CARRIED_SETTINGS = '^(user\\.(name|email)|core\\.(autocrlf|eol))$';

/** What the ledger and the copy's own `.git` both take from the person's repository. */
export interface Source {
  head?: string;
  files: Record<string, string>;
}

const textOf = (path: string): string => ifPresent(() => readFileSync(path, 'utf8')) ?? '';

export async function readSource({ original, top, context }: Copy): Promise<Source> {
  const gitPaths = ['objects', 'info/exclude', 'shallow'].flatMap((name) => ['--git-path', name]);
  const [facts, head, ignoreFile] = await Promise.all([
    original.text(['rev-parse', '--show-object-format', ...gitPaths]),
    original.answer(['rev-parse', '--verify', '--quiet', 'HEAD^{commit}']),
    original.answer(['config', '--path', 'core.excludesFile']),
  ]);
  const [format, ...paths] = facts.split('\n');
  const [objects = '', exclude = '', shallow = ''] = paths.map((path) => resolve(top, path));
  const { processEnv, paths: folders } = context.settings;
  const usualIgnoreFile = join(processEnv.XDG_CONFIG_HOME || join(folders.home, '.config'), 'git/ignore');
  const shallowCommits = textOf(shallow);
  const files = {
    HEAD: 'ref: refs/heads/main\n',
    config: `[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = ${format}\n`,
    'objects/info/alternates': `${realPath(objects)}\n`,
    'info/exclude': `${textOf(resolve(top, ignoreFile ?? usualIgnoreFile))}\n${textOf(exclude)}\n`,
    ...(shallowCommits && { shallow: shallowCommits }),
  };
  return { head, files };
}

function excluding({ files }: Source, borrowed: string[]): Record<string, string> {
  const patterns = borrowed.map((path) => `/${path.replace(/[*?[\\ ]/g, '\\$&').replaceAll('\n', '?')}\n`);
  return { ...files, 'info/exclude': files['info/exclude'] + patterns.join('') };
}

export function writeLedger(copy: Copy, source: Source, borrowed: string[]): void {
  const config = source.files.config + LEDGER_SETTINGS;
  writeGitDir(copy.gitDir, { ...excluding(source, borrowed), config, 'info/attributes': RAW_FILES });
}

/** Gives the copy its own `.git`, with the person's history and branches but not their remotes or hooks. */
export async function writeRunsRepository(copy: Copy, source: Source, borrowed: string[]): Promise<void> {
  const { original, root } = copy;
  const [branch, refs, settings = ''] = await Promise.all([
    original.answer(['symbolic-ref', '--quiet', 'HEAD']),
    original.text(['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/tags', 'refs/remotes']),
    original.answer(['config', '--get-regexp', CARRIED_SETTINGS]),
  ]);
  const carried = [...settings.matchAll(/^(\w+)\.(\w+) (.*)/gm)].map(
    ([, section, key, value]) => `[${section}]\n${key} = ${JSON.stringify(value)}\n`,
  );
  writeGitDir(join(root, '.git'), {
    ...excluding(source, borrowed),
    HEAD: `${branch ? `ref: ${branch}` : source.head}\n`,
    config: source.files.config + carried.join(''),
    'packed-refs': refs && `${refs}\n`,
  });
  if (!source.head) return;
  const git = original.with(NO_SETTINGS, root);
  await Promise.all([git.bytes(['read-tree', source.head]), packOpenHistory(copy, source.head)]);
  const withheld = (await git.fields(['ls-files', '-z'])).filter(isPrivateName);
  // Private files are not copied, and `git status` would otherwise list them as deleted.
  if (withheld.length > 0) await git.bytes(['update-index', '-z', '--skip-worktree', '--stdin'], nulEnded(withheld));
}
