import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { endJob } from '../../base/processes/process-tree.ts';
import { runProgram } from '../../base/processes/run-program.ts';
import { type Sandbox, type SandboxRequest, sandboxEnvironment } from './sandbox.ts';
import { makeScratch } from './scratch.ts';
import { type View, viewFor } from './view.ts';

export const SANDBOX_EXEC = '/usr/bin/sandbox-exec';

const MAC_FOLDERS = [
  ...['/usr', '/bin', '/sbin', '/System/Library', '/System/Cryptexes', '/System/Volumes/Preboot/Cryptexes'],
  ...['/Library/Apple', '/Library/Developer', '/Library/Frameworks', '/Library/Java', '/Applications/Xcode.app'],
  ...['/private/etc', '/private/var/db/timezone', '/private/var/db/dyld', '/private/var/select'],
  ...['/opt/homebrew', '/opt/local', '/nix/store'],
];

/** What any program needs to start. There is no network, not even loopback, which on macOS is shared with the host. */
const BASICS = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem pseudo-tty)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (subpath "/dev/fd"))`;

/** Seatbelt cannot substitute a file, and git fails if its config is denied. So only a config with credentials is. */
function holdsPassword(gitConfig: string): boolean {
  return /https?:\/\/[^\s/]*@|extraheader|pass|token/i.test(readFileSync(gitConfig, 'utf8'));
}

/** The arguments for sandbox-exec. Paths go in as parameters, so that none can be read as a rule. */
function seatbeltArguments(view: View, temporary: string): string[] {
  const parameters: string[] = [];
  const rule = (action: string, paths: string[]): string[] =>
    paths.map((path) => `(${action} (subpath (param "P${parameters.push(path) - 1}")))`);
  // The last matching rule wins.
  const rules = [
    ...rule('allow file-read* file-map-executable', view.system),
    ...rule('deny file-read-data', view.hidden),
    ...rule('allow file-read* file-read-data file-map-executable', [...view.readable, view.writable, temporary]),
    ...rule('allow file-write*', [view.writable, temporary]),
    ...rule('deny file-write*', [join(view.writable, '.git')]),
    ...rule('deny file-read-data file-write*', [...view.masked, ...view.gitConfigs.filter(holdsPassword)]),
  ];
  return ['-p', [BASICS, ...rules].join('\n'), ...parameters.flatMap((path, index) => ['-D', `P${index}=${path}`])];
}

/** A no-op under the real profile, so that a macOS that rejects the profile counts as having no sandbox. */
export function seatbeltProbe(): string[] {
  const nowhere = '/private/var/empty';
  const view = {
    writable: nowhere,
    system: MAC_FOLDERS,
    hidden: [],
    readable: [],
    masked: [],
    gitConfigs: [],
    path: '',
  };
  return [...seatbeltArguments(view, nowhere), '/bin/sh', '-c', 'true'];
}

export async function openSeatbelt(request: SandboxRequest): Promise<Sandbox> {
  const view = await viewFor(request, MAC_FOLDERS);
  const temporary = makeScratch();
  const rules = seatbeltArguments(view, temporary);
  // Git fails if it is denied its global config, but not if that is empty.
  const env = { ...sandboxEnvironment(request.env, temporary), PATH: view.path, GIT_CONFIG_GLOBAL: '/dev/null' };
  const job = `${request.job}.sandbox`;
  return {
    run: ({ line, ...call }) =>
      runProgram({ ...call, file: SANDBOX_EXEC, args: [...rules, '/bin/sh', '-c', line], env, job, lingers: true }),
    async close(): Promise<void> {
      await endJob(job);
      rmSync(temporary, { recursive: true, force: true });
    },
  };
}
