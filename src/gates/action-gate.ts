import type { Settings } from '../base/settings/settings.ts';
import { shellWord } from '../base/text.ts';
import {
  ACTION_RULES,
  confirm,
  DISK,
  destructive,
  FIND_FILTER,
  type Objection,
  OVERWRITES_DISK,
} from './action-rules.ts';
import { screenPrompt, screenProse } from './prompt-gate.ts';
import { inlineScript, isShell, operands, readCall, runsInput, type ShellCall } from './shell-call.ts';
import { type Dialect, GROUP, type ShellCommand, SUBSTITUTION, splitCommands } from './shell-line.ts';

export type ActionVerdict = { verdict: 'ok' } | Objection;

/** The deepest nesting of `sh -c`. Each level is another pass over the text. */
const MAX_DEPTH = 8;
/** Longer than any real path, so that a huge `cd` is not copied onto every later operand. */
const MAX_FOLDER = 256;
const SH_FORK_BOMB = /(?:^|[\s;&])([\w:.]{1,40}) ?(?:\( ?\) ?)?[{(] ?\1 ?\| ?\1 ?&/;
const FISH_FORK_BOMB = /\bfunction ([\w:.]{1,40}) ?;? ?\1 ?[|&] ?\1\b/;
/** Their arguments are patterns or commit messages, which may quote an injection without being one. */
const SEARCHES_OR_RECORDS = /^(?:[ef]?grep|rg|ag|git)$/;

/** The action gate. Undefined if it has no objection, or is switched off. */
export function objectionTo({ enabled, actions }: Settings['security'], command: string): Objection | undefined {
  const judged = enabled && actions ? screenCommand(command) : undefined;
  return judged?.verdict === 'ok' ? undefined : judged;
}

/** Judges a sh or fish command line by what it would run. Words that are only data do not count. */
export function screenCommand(command: string): ActionVerdict {
  // The shells disagree on where a quote ends, so the line must be safe read either way.
  const dialects: Dialect[] = command.includes("\\'") ? ['sh', 'fish'] : ['sh'];
  let judged: ActionVerdict = { verdict: 'ok' };
  for (const dialect of dialects) {
    for (const { verdict, rule, label } of objections(command, dialect, 0)) {
      if (verdict === 'block') return { verdict, rule, label };
      if (judged.verdict === 'ok') judged = { verdict, rule, label };
    }
  }
  return judged;
}

function* objections(line: string, dialect: Dialect, depth: number): Generator<Objection> {
  if (depth > MAX_DEPTH) {
    yield destructive(`nests shells more than ${MAX_DEPTH} deep`);
    return;
  }
  const commands = splitCommands(line, dialect);
  if (definesForkBomb(line, commands)) yield destructive('starts a fork bomb');
  const fetched = new Set<ShellCommand>();
  const feedersRead = new Set<ShellCommand>();
  let folder = '';
  for (const command of commands) {
    const call = readCall(command.words);
    const script = inlineScript(call);
    const runsStdin = runsInput(call);

    // Downloaded or decoded text is followed through pipes and substitutions.
    const pipesFetched = command.pipedFrom !== undefined && fetched.has(command.pipedFrom);
    const holdsFetched = command.inner.some((inner) => fetched.has(inner));
    if (pipesFetched || holdsFetched || fetches(call)) fetched.add(command);
    if ((pipesFetched && runsStdin) || (holdsFetched && (runsStdin || runsSubstitution(call, script)))) {
      yield destructive('pipes a download or decoded text to a shell');
    }

    // The operands of the command that feeds the pipe are taken for its output, as in `echo / | xargs rm -rf`.
    const hasXargs = call.wrappers.has('xargs');
    const feeder = runsStdin || hasXargs ? takeFeeder(command, feedersRead) : undefined;
    const piped = feeder ? [...operands(readCall(feeder.words)), ...feeder.input] : [];
    if (hasXargs && feeder && !isFilteredFind(feeder)) call.args = call.args.concat(piped);
    if (call.name === 'cd') folder = resolvePath(operands(call)[0] ?? '~', folder).slice(0, MAX_FOLDER);
    yield* objectionsToCall(call, command, folder);

    const fromStdin =
      runsStdin && isShell(call) ? [...command.input, piped.join(' ')] : command.input.flatMap(substitutions);
    for (const text of [script, ...fromStdin, findAction(call)]) {
      if (text) yield* objections(text, dialectOf(call) ?? dialect, depth + 1);
    }
    if (runsStdin && command.pipedFrom) yield confirm('exec', 'runs piped text as a program');
  }
}

function dialectOf(call: ShellCall): Dialect | undefined {
  if (call.name === 'fish') return 'fish';
  return isShell(call) ? 'sh' : undefined;
}

function* objectionsToCall(call: ShellCall, command: ShellCommand, folder: string): Generator<Objection> {
  if (command.writes.some((target) => DISK.test(resolvePath(target, folder)))) yield OVERWRITES_DISK;
  if (!SEARCHES_OR_RECORDS.test(call.name)) {
    const hit = (call.name === 'agent' ? screenPrompt : screenProse)([...command.words, ...command.input].join(' '));
    if (hit) yield { verdict: 'block', rule: 'injection', label: hit.label };
  }
  const rules = ACTION_RULES.filter(({ program }) => program.test(call.name));
  const paths = rules.length > 0 ? operands(call).map((operand) => resolvePath(operand, folder)) : [];
  const rule = rules.find(({ when }) => when?.(call, paths) ?? true);
  if (rule) yield rule;
  if (call.name.startsWith('$')) yield confirm('exec', 'runs a program chosen at run time');
}

/** The command piped into this one. Each is returned once, as many commands in a subshell may share one pipe. */
function takeFeeder({ pipedFrom }: ShellCommand, feedersRead: Set<ShellCommand>): ShellCommand | undefined {
  if (!pipedFrom || feedersRead.has(pipedFrom)) return undefined;
  feedersRead.add(pipedFrom);
  return pipedFrom;
}

function isFilteredFind({ words }: ShellCommand): boolean {
  return words[0] === 'find' && words.some((word) => FIND_FILTER.test(word));
}

function definesForkBomb(line: string, commands: ShellCommand[]): boolean {
  const defines = commands.some(
    ({ words: [first, second] }) => first === 'function' || `${first}${second}`.includes(GROUP),
  );
  if (!defines) return false;
  const spaced = line.replace(/\s+/g, ' ');
  return SH_FORK_BOMB.test(spaced) || FISH_FORK_BOMB.test(spaced);
}

function fetches({ name, args }: ShellCall): boolean {
  if (/^(?:base64|base32|xxd|openssl)$/.test(name)) return args.some((arg) => /^(?:-[dDr]|--decode)/.test(arg));
  return /^(?:curl|wget|fetch|nc|ncat)$/.test(name);
}

function runsSubstitution(call: ShellCall, script: string | undefined): boolean {
  if (call.name === SUBSTITUTION) return true;
  const program = script ?? (isShell(call) ? operands(call)[0] : undefined);
  return program === SUBSTITUTION || program === GROUP;
}

/** A here-document is data, except for the substitutions that the shell may expand in it. */
function substitutions(document: string): string[] {
  return document.match(/\$\([^)\n]{1,400}/g) ?? [];
}

/** The command after `find … -exec`, quoted back into a line. */
function findAction({ name, args }: ShellCall): string | undefined {
  const at = name === 'find' ? args.findIndex((arg) => /^-(?:exec|ok)(?:dir)?$/.test(arg)) : -1;
  if (at < 0) return undefined;
  const words = args.slice(at + 1);
  return words.map(shellWord).join(' ');
}

/** An absolute path without `.`, `..` or a closing `*`; empty when the folder it is relative to is unknown. */
function resolvePath(path: string, folder: string): string {
  const expanded = path.replace(/^(?:~\w*|\$HOME|\$\{HOME(?::?\?[^}]*)?\})(?=\/|$)/, '/home/~');
  const absolute = expanded.startsWith('/');
  if (!absolute && (folder === '' || expanded === '')) return '';
  const parts: string[] = [];
  for (const part of (absolute ? expanded : `${folder}/${expanded}`).split('/')) {
    if (part === '..') parts.pop();
    else if (part !== '' && part !== '.') parts.push(part);
  }
  while (/^\.?\*+$/.test(parts.at(-1) ?? '')) parts.pop();
  return `/${parts.join('/')}`;
}
