import { basename } from 'node:path';
import type { ProcessRole } from './process.ts';

// A process counts as Arka's by its program, or its interpreter's script or module, and never by a mere argument.

export interface Ownership {
  role: ProcessRole;
  runId?: string;
}

const INTERPRETER = /^(?:node(?:js)?|python[\d.]*|pypy[\d.]*)$/i;
/** Interpreter options that take a value, and those that run inline code instead of a script. */
const TAKES_VALUE = /^(?:-[rWX]|--(?:require|import|loader|env-file))$/;
const RUNS_TEXT = /^(?:-[ep]|-[a-zA-Z]*c|--(?:eval|print|check|test)(?:=.*)?)$/;
const ARKA = /^arka(?:-tui)?(?:\.js)?$|^arka\.(?:cli|__main__)$/;

const PYTHON_PROGRAMS: [RegExp, ProcessRole][] = [
  [/^(?:arka\.integrations\.webhook|arka_webhook(?:\.py)?)$/, 'webhook'],
  [/^arka\.(?:agent|integrations)\.remote_server$/, 'server'],
  [/^(?:arka(?:\.\w+)*\.routines|arka_routines(?:\.py)?)$/, 'routine'],
];

const ARKA_COMMANDS: [RegExp, ProcessRole][] = [
  [/^webhook (?:serve|start|run)$/, 'webhook'],
  [/^webhook telegram$/, 'bridge'],
  [/^mcp serve$/, 'mcp'],
  [/^routines? (?:serve|start)$/, 'scheduler'],
  [/^routines? run$|^worker routine$/, 'routine'],
];

function ownership(program: string, args: string[]): Ownership | undefined {
  if (args.includes('--help') || args.includes('--background')) return undefined;
  if (!ARKA.test(program)) {
    const role = PYTHON_PROGRAMS.find(([name]) => name.test(program))?.[1];
    return role && args[0] !== 'status' ? { role } : undefined;
  }
  const [first, second = ''] = args;
  const runId = /^worker (?:run )?([0-9a-f]{10})(?: |$)/.exec(args.join(' '))?.[1];
  if (runId) return { role: 'sub-agent', runId };
  const role = ARKA_COMMANDS.find(([words]) => words.test(`${first} ${second}`))?.[1];
  return role && { role };
}

/** `ps` does not show where an argument ends, so `/Application Support/bin/arka` arrives as two words. */
function takePath(words: string[], exists: (path: string) => boolean): string {
  const most = words[0]?.startsWith('/') && !exists(words[0]) ? Math.min(words.length, 6) : 1;
  for (let count = 2; count <= most; count++) {
    if (exists(words.slice(0, count).join(' '))) return words.splice(0, count).join(' ');
  }
  return words.shift() ?? '';
}

/** The role of the process with this command line, if it is Arka's. `isFile` resolves paths with spaces. */
export function ownerOf(command: string, isFile: (path: string) => boolean): Ownership | undefined {
  if (!/arka|routines/.test(command)) return undefined;
  const words = command.trim().split(/\s+/, 64);
  const program = basename(takePath(words, isFile));
  // Python Arka's `routines` is a fish function, so the fish process itself is the routine's run.
  if (program === 'fish') return /^-[il]*c routines run /.test(words.join(' ')) ? { role: 'routine' } : undefined;
  if (!INTERPRETER.test(program)) return ownership(program, words);
  while (words[0]?.startsWith('-')) {
    const option = words.shift() ?? '';
    const module = /^-[BEIOSsu]*m(.*)$/.exec(option)?.[1];
    if (module !== undefined) return ownership(module || (words.shift() ?? ''), words);
    if (RUNS_TEXT.test(option)) return undefined;
    if (TAKES_VALUE.test(option)) words.shift();
  }
  return ownership(basename(takePath(words, isFile)), words);
}
