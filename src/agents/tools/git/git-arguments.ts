import { Refusal } from '../../../base/refusal.ts';

export const GIT_COMMANDS = ['log', 'show', 'diff', 'status'] as const;
export type GitCommand = (typeof GIT_COMMANDS)[number];

// An allowlist: git has too many options that write files, run programs or read elsewhere to list those.

const DIFF_OPTION =
  /^(-[puswbMR]|-U\d+|--(patch|no-patch|stat(=[\d,]+)?|shortstat|numstat|summary|name-only|name-status|unified=\d+|diff-filter=\w+|ignore-all-space|ignore-space-change|no-renames|no-color|color=never))$/;
const COMMIT_OPTION =
  /^(-\d+|-n\d+|-i|-[SG].+|--(oneline|all|branches|tags|remotes|merges|no-merges|first-parent|reverse|decorate(=short|=full)?|no-decorate|abbrev-commit|date-order|topo-order|all-match|invert-grep|regexp-ignore-case|(since|until|after|before|author|committer|grep|max-count|skip|date)=.*))$/s;
/** `%G` would run gpg.program, and so could a format that the configuration names. */
const FORMAT_OPTION = /^--(format|pretty)=(oneline|short|medium|full|fuller|reference|(?!.*%[-+ ]?G).*%.*|t?format:)$/s;
const STATUS_OPTION = /^(-s|-b|-sb|-u(no|normal|all)?|--(short|branch|long|porcelain|untracked-files(=\w+)?))$/;
const TAKES_VALUE = /^(-[nSG]|--(since|until|after|before|author|committer|grep|max-count|skip|date))$/;

const ALLOWED: Record<GitCommand, RegExp[]> = {
  log: [DIFF_OPTION, COMMIT_OPTION, FORMAT_OPTION],
  show: [DIFF_OPTION, COMMIT_OPTION, FORMAT_OPTION],
  diff: [DIFF_OPTION, /^--(cached|staged|merge-base)$/],
  status: [STATUS_OPTION],
};

export interface GitArguments {
  options: string[];
  /** Revisions or paths: only the repository can tell which. */
  words: string[];
  /** What came after `--`. */
  paths: string[];
}

export function parseGitArguments(command: GitCommand, args: string[]): GitArguments {
  const parsed: GitArguments = { options: [], words: [], paths: [] };
  const rest = args.toReversed();
  for (let arg = rest.pop(); arg !== undefined; arg = rest.pop()) {
    if (arg === '--') return { ...parsed, paths: rest.reverse() };
    if (TAKES_VALUE.test(arg)) arg += `${arg.startsWith('--') ? '=' : ''}${rest.pop() ?? ''}`;
    if (!arg.startsWith('-')) parsed.words.push(arg);
    else if (ALLOWED[command].some((pattern) => pattern.test(arg))) parsed.options.push(arg);
    else throw new Refusal('blocked', `${arg} is not allowed`, 'This tool takes only common options that read.');
  }
  return parsed;
}
