import { operands, type ShellCall } from './shell-call.ts';

export interface Objection {
  verdict: 'confirm' | 'block';
  rule: string;
  label: string;
}

export interface ActionRule extends Objection {
  program: RegExp;
  /** `paths` are the call's operands, resolved against an earlier `cd`, with the home folder written `/home/~`. */
  when?: (call: ShellCall, paths: string[]) => boolean;
}

/** The root, a home folder, a top-level system folder, or anything in the folders that the system runs from. */
const VITAL =
  /^\/(?:|(?:home|users)(?:\/[^/]+)?|root|etc|var(?:\/lib)?|opt|srv|dev|proc|sys|mnt|media|library|applications|volumes|private|usr(?:\/(?:s?bin|lib|lib64|local|share))?|(?:s?bin|boot|lib|lib64|system)(?:\/.*)?)$/i;
const HARMLESS_DEVICE = /^\/dev\/(?:null|stdin|stdout|stderr|tty|fd\/\d+|shm\/.*)$/;
export const DISK = /^\/dev\/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md\d|dm-|mapper\/|loop\d|mem$)/;
export const FIND_FILTER = /^-(?:i?name|i?path|i?regex|[acm](?:time|min)|newer|size|empty|user)$/;

function has(pattern: RegExp): (call: ShellCall) => boolean {
  return ({ args }) => args.some((arg) => pattern.test(arg));
}

/** Matches any of the first three operands, which covers `uv pip install` and `yarn global add`. */
function subcommand(pattern: RegExp): (call: ShellCall) => boolean {
  return (call) => {
    const leading = operands(call).slice(0, 3);
    return !/^(?:run|search|show|info|view|help)$/.test(leading[0] ?? '') && leading.some((word) => pattern.test(word));
  };
}

const recursive = has(/^(?:-[a-zA-Z]{0,12}[rR]|--r(?:e|ec|ecursive)?$)/);
const forced = has(/^(?:-[a-zA-Z]{0,12}f|--force$)/);
const findDeletes = has(/^(?:-delete|(?:\/usr)?(?:\/bin\/)?rm)$/);
const findFilters = has(FIND_FILTER);
const vital = (paths: string[]): boolean => paths.some((path) => VITAL.test(path));
const elevated = ({ wrappers }: ShellCall): boolean => ['sudo', 'doas', 'pkexec'].some((name) => wrappers.has(name));

export function destructive(label: string): Objection {
  return { verdict: 'block', rule: 'destructive', label };
}

export function confirm(rule: string, label: string): Objection {
  return { verdict: 'confirm', rule, label };
}

const DELETES_SYSTEM = destructive('deletes the system or a home folder');
export const OVERWRITES_DISK = destructive('overwrites a disk');
const FORMATS = destructive('formats a disk');
const INSTALLS = confirm('install', 'installs software');
const DELETES = confirm('delete', 'deletes files');
const SENDS = confirm('send', 'sends data to another machine');
const DOWNLOADS = confirm('download', 'downloads a file');

/** The first rule that fits a call decides it, so blocks come first. */
export const ACTION_RULES: ActionRule[] = [
  { ...DELETES_SYSTEM, program: /^rm$/, when: (call, paths) => recursive(call) && vital(paths) },
  { ...DELETES_SYSTEM, program: /^rm$/, when: has(/^--no-preserve-root$/) },
  {
    ...DELETES_SYSTEM,
    program: /^find$/,
    when: (call, paths) => findDeletes(call) && !findFilters(call) && vital(paths),
  },
  {
    ...destructive('forces a recursive delete as root'),
    program: /^rm$/,
    when: (call) => elevated(call) && recursive(call) && forced(call),
  },
  {
    ...destructive('copies raw data from or to a device'),
    program: /^dd$/,
    when: ({ args }) => args.some((arg) => /^[io]f=\/+dev\//.test(arg) && !HARMLESS_DEVICE.test(arg.slice(3))),
  },
  { ...FORMATS, program: /^(?:mkfs(?:\..+)?|mke2fs|mkdosfs|mkswap|newfs(?:_.+)?|wipefs|blkdiscard)$/ },
  { ...FORMATS, program: /^diskutil$/, when: has(/^(?:erase|zero|partition|secureErase)/i) },
  { ...OVERWRITES_DISK, program: /^(?:tee|shred)$/, when: has(DISK) },
  { ...OVERWRITES_DISK, program: /^cp$/, when: (_, paths) => DISK.test(paths.at(-1) ?? '') },
  {
    ...destructive("changes the whole system's permissions"),
    program: /^ch(?:mod|own|grp)$/,
    when: (call, paths) => recursive(call) && vital(paths.filter((path) => !/^\/(?:home|users)\/./i.test(path))),
  },
  {
    ...INSTALLS,
    program:
      /^(?:apt|apt-get|aptitude|dnf|yum|zypper|apk|brew|port|flatpak|snap|pip[\d.]*|pipx|uv|conda|mamba|gem|cargo|go)$/,
    when: subcommand(/^(?:install|reinstall|add|upgrade|dist-upgrade|full-upgrade)$/),
  },
  { ...INSTALLS, program: /^(?:npm|pnpm|yarn|bun)$/, when: subcommand(/^(?:install|i|ci|add|update|upgrade|dlx)$/) },
  { ...INSTALLS, program: /^yarn$/, when: ({ args }) => args.length === 0 },
  { ...INSTALLS, program: /^python[\d.]*$/, when: ({ args }) => args.includes('pip') && args.includes('install') },
  { ...INSTALLS, program: /^(?:pacman|yay|paru)$/, when: has(/^-(?:S[yu]{0,4}|U)$/) },
  { ...INSTALLS, program: /^dpkg$/, when: has(/^(?:-i|--install)$/) },
  { ...DELETES, program: /^(?:rm|rmdir|unlink|shred)$/ },
  { ...DELETES, program: /^find$/, when: findDeletes },
  { ...DELETES, program: /^git$/, when: (call) => call.args[0] === 'clean' && forced(call) },
  { ...SENDS, program: /^(?:scp|sftp|rsync)$/ },
  { ...SENDS, program: /^curl$/, when: has(/^(?:-[sSfLkvi]{0,8}[dFT]|--(?:data|form|upload-file|json))/) },
  { ...SENDS, program: /^wget$/, when: has(/^--(?:post|body)-(?:data|file)/) },
  { ...DOWNLOADS, program: /^wget$/ },
  {
    ...DOWNLOADS,
    program: /^curl$/,
    when: ({ args }) =>
      args.some(
        (arg, at) => /^(?:-[sSfLkviJ#]{0,8}[oO]|--output|--remote-name)/.test(arg) && args[at + 1] !== '/dev/null',
      ),
  },
  {
    ...confirm('exec', 'runs a script or browser skill'),
    program: /^(?:(?:run|write|exec)_script|browse_web|\w{1,20}_browser)$/,
  },
];
