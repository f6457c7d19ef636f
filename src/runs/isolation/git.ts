import { spawn } from 'node:child_process';
import { gitEnvironment } from '../../agents/tools/run-command.ts';
import { withDeadline } from '../../base/deadline.ts';
import { mebibytes } from '../../base/limits.ts';
import { errorCode, Refusal } from '../../base/refusal.ts';
import type { Env } from '../../base/settings/paths.ts';
import type { Settings } from '../../base/settings/settings.ts';
import { firstChars, oneLine } from '../../base/text.ts';

const GIT_SECONDS = 300;
const MOST_BYTES: number = 512 * 1024 * 1024;
/** Keeps git from running programs that the repository's config names, and from leaving files in the repository. */
const OVERRIDES = ['core.fsmonitor=', 'core.hooksPath=/dev/null', 'core.splitIndex=false', 'core.quotePath=false'];

/** Ignores the person's git config, for the git directories that we create. */
export const NO_SETTINGS: Env = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', GIT_ATTR_NOSYSTEM: '1' };

/** Runs git in one folder. Not through `runProgram`, which handles only text. */
export class Git {
  constructor(
    private readonly settings: Settings,
    readonly cwd: string,
    private readonly env: Env = {},
  ) {}

  with(env: Env, cwd: string = this.cwd): Git {
    return new Git(this.settings, cwd, { ...this.env, ...env });
  }

  inWorkTree(root: string): Git {
    return this.with({ GIT_WORK_TREE: root }, root);
  }

  /** Does not throw on a non-zero exit code. */
  attempt(args: string[], input?: string | Buffer): Promise<{ code: number; stdout: Buffer; stderr: string }> {
    const env = { ...gitEnvironment(this.settings), GIT_LITERAL_PATHSPECS: '1', ...this.env };
    const late = new Refusal('busy', `git ${args[0]} took over ${GIT_SECONDS} s in ${this.cwd}`);
    return withDeadline(
      { seconds: GIT_SECONDS, late },
      ({ signal, abort }) =>
        new Promise((resolve, reject) => {
          const line = [...OVERRIDES.flatMap((setting) => ['-c', setting]), '-C', this.cwd, ...args];
          const child = spawn('git', line, { cwd: '/', env, signal });
          const pieces: Buffer[] = [];
          const complaints: Buffer[] = [];
          let size = 0;
          child.on('error', (error) => {
            const missing = new Refusal('not_found', 'git is not installed', 'Install git 2.38 or later.');
            reject(errorCode(error) === 'ENOENT' ? missing : (signal.reason ?? error));
          });
          child.stdin.on('error', () => {}).end(input);
          child.stderr.on('data', (piece) => complaints.push(piece));
          child.stdout.on('data', (piece: Buffer) => {
            size += piece.length;
            if (size <= MOST_BYTES) pieces.push(piece);
            else abort(new Refusal('too_large', `the changes are larger than ${mebibytes(MOST_BYTES)}`));
          });
          child.on('close', (code) =>
            resolve({ code: code ?? 128, stdout: Buffer.concat(pieces), stderr: Buffer.concat(complaints).toString() }),
          );
        }),
    );
  }

  async bytes(args: string[], input?: string | Buffer): Promise<Buffer> {
    const { code, stdout, stderr } = await this.attempt(args, input);
    if (code !== 0) throw gitFailure(args[0], stderr);
    return stdout;
  }

  /** Without the last newline. */
  async text(args: string[], input?: string | Buffer): Promise<string> {
    return (await this.bytes(args, input)).toString().replace(/\n$/, '');
  }

  /** Like `text`, but undefined on a non-zero exit code. */
  async answer(args: string[]): Promise<string | undefined> {
    const { code, stdout } = await this.attempt(args);
    return code === 0 ? stdout.toString().replace(/\n$/, '') : undefined;
  }

  /** The fields that a command with `-z` prints. */
  async fields(args: string[]): Promise<string[]> {
    return (await this.bytes(args)).toString().split('\0').slice(0, -1);
  }
}

export function gitFailure(command: string | undefined, stderr: string): Refusal {
  return new Refusal('conflict', `git ${command} failed: ${firstChars(oneLine(stderr), 500)}`);
}

export function nulEnded(fields: string[]): string {
  return fields.map((field) => `${field}\0`).join('');
}
