/** A program and its arguments, with `sudo`, `env` and the like taken off the front. */
export interface ShellCall {
  name: string;
  args: string[];
  wrappers: Set<string>;
}

/** Commands and keywords that run the rest of the line, each with its options that take a value. */
const WRAPPERS = new Map<string, string[]>([
  ['sudo', ['-u', '-g', '-h', '-p', '-C', '-D', '-R', '-T', '-U', '--user', '--group']],
  ['doas', ['-u', '-C']],
  ['pkexec', ['--user']],
  ['env', ['-u', '-C', '--unset', '--chdir']],
  ['xargs', ['-I', '-n', '-P', '-L', '-d', '-a', '-s', '-E']],
  ['timeout', ['-s', '-k', '--signal', '--kill-after']],
  ['nice', ['-n']],
  ['ionice', ['-c', '-n']],
  ['stdbuf', ['-i', '-o', '-e']],
  ['exec', ['-a']],
  ['time', ['-f', '-o']],
  ...'command builtin nohup setsid busybox caffeinate ! { if then elif else while until do and or not begin'
    .split(' ')
    .map((word): [string, string[]] => [word, []]),
]);

const SHELL = /^(?:(?:ba|z|da|k|a|c|tc|fi)?sh)$/;
const INTERPRETER = /^(?:python[\d.]*|perl|ruby|node|php)$/;

export function readCall(words: string[]): ShellCall {
  const wrappers = new Set<string>();
  /** The options of the latest wrapper that take a value. */
  let valued: string[] | undefined;
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? '';
    // Lower case, because a case-insensitive disk finds `RM` too.
    const name = word.slice(word.lastIndexOf('/') + 1).toLowerCase();
    // `command -v rm` only looks the program up.
    if (name === 'command' && /^-[vVqs]$/.test(words[at + 1] ?? '')) break;
    if (/^\w+=/.test(word)) continue;
    if (wrappers.has('env') && word === '-S') return { name: 'eval', args: words.slice(at + 1), wrappers };
    const opensFunction = word.endsWith('(){') || (word.endsWith('()') && words[at + 1] === '{');
    // A flag, or a number such as the duration in `timeout 5s`.
    const isWrappersOwn = valued && /^(?:-|[\d.]+[smhd]?$)/.test(word);
    if (word === 'function' || valued?.includes(word)) at++;
    else if (opensFunction || isWrappersOwn) continue;
    else if (WRAPPERS.has(name)) {
      wrappers.add(name);
      valued = WRAPPERS.get(name);
    } else return { name, args: words.slice(at + 1), wrappers };
  }
  return { name: '', args: [], wrappers };
}

export function operands({ args }: ShellCall): string[] {
  return args.filter((arg) => !arg.startsWith('-'));
}

/** The shell text that a call is given to run, as in `sh -c TEXT`. */
export function inlineScript(call: ShellCall): string | undefined {
  const { name, args } = call;
  if (name === 'eval') return args.join(' ');
  if (name === 'trap') return operands(call)[0];
  if (name === 'watch' || name === 'ssh') {
    const firstOperand = args.findIndex((arg, at) => !arg.startsWith('-') && !/^-[nipolFJ]$/.test(args[at - 1] ?? ''));
    return args.slice(name === 'ssh' ? firstOperand + 1 : firstOperand).join(' ');
  }
  if (!SHELL.test(name) && name !== 'su') return undefined;
  const joined = args.find((arg) => arg.startsWith('--command='));
  if (joined) return joined.slice(joined.indexOf('=') + 1);
  const flag = args.findIndex((arg) => /^(?:-[a-zA-Z]{0,8}c[a-zA-Z]{0,8}|--command)$/.test(arg));
  return flag < 0 ? undefined : args.slice(flag + 1).find((arg) => !arg.startsWith('-'));
}

export function isShell({ name }: ShellCall): boolean {
  return SHELL.test(name) || name === 'source' || name === '.';
}

/** Whether the call takes its program from standard input. */
export function runsInput(call: ShellCall): boolean {
  if (!isShell(call) && !INTERPRETER.test(call.name)) return false;
  const [script] = operands(call);
  const [first] = call.args;
  return (
    script === undefined || script === '/dev/stdin' || first === '-' || (isShell(call) && call.args.includes('-s'))
  );
}
