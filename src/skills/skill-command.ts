import { Refusal } from '../base/refusal.ts';
import { shellWord } from '../base/text.ts';
import type { FoundSkill } from './skill.ts';

export interface SkillCommand {
  file: string;
  args: string[];
  /** The equivalent shell line, for the action gate and for the approval request. */
  line: string;
}

const ENTRY_CHARS = 16_000;
const WORD = /(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/gs;
const QUOTING = /\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/gs;
const INTERPRETER = /(^|\/)((ba|da|z|k|fi)?sh|python[\d.]*|node|perl|ruby|php|osascript)$/;
const SCRIPT_OPTION = /^(-[a-z]*[cepr]|--eval|--command)$/;
const PLAIN_TEXT = /^[\p{L}\p{N}_@%+=:,./ -]*$/u;
const CALL_FISH_FUNCTION = 'source $argv[1]; $argv[2..]';

/** Splits by quotes alone. No shell runs the line, so `$`, `&` and `#` are ordinary characters, as in a URL. */
function wordsOf(entry: string): string[] {
  if (entry.length > ENTRY_CHARS) throw new Refusal('too_large', `entry is longer than ${ENTRY_CHARS} characters`);
  if (entry.replace(WORD, '').trim() !== '') throw new Refusal('invalid', 'entry has a quote that is never closed');
  return (entry.match(WORD) ?? []).map((word) =>
    word.replace(QUOTING, (_, escaped, single, double) => escaped ?? single ?? double.replace(/\\(["\\])/g, '$1')),
  );
}

function fillIn({ entry, name }: FoundSkill, args: string[]): string[] {
  const words = wordsOf(entry).map((word) => word.replaceAll('{name}', name));
  const slots = words.flatMap((word, index) => (word.includes('{args}') ? [index] : []));
  if (slots[0] === 0) throw new Refusal('invalid', 'entry should start with a program, not with {args}');
  const isScript = (index: number): boolean =>
    SCRIPT_OPTION.test(words[index - 1] ?? '') && words.slice(0, index).some((word) => INTERPRETER.test(word));
  if (slots.some(isScript) && !args.every((arg) => PLAIN_TEXT.test(arg))) {
    throw new Refusal(
      'blocked',
      `${name} puts its arguments inside a script, where these would be read as code`,
      `Use plain words, or have its entry pass them after the script: sh -c 'echo "$@"' sh {args}`,
    );
  }
  const filled = words.flatMap((word) => (word === '{args}' ? args : word.replaceAll('{args}', () => args.join(' '))));
  return slots.length > 0 ? filled : [...filled, ...args];
}

/** The script that a skill runs, if its type has one. */
export function scriptOf({ type, entry, path }: FoundSkill): string | undefined {
  if (type === 'command' || type === 'prompt') return undefined;
  return entry.startsWith('/') ? entry : `${path}/${entry}`;
}

/** How to start a skill, with no shell to interpret `args`. Undefined for a `prompt` skill, which starts nothing. */
export function skillCommand(skill: FoundSkill, args: string[]): SkillCommand | undefined {
  if (skill.type === 'prompt') return undefined;
  if (skill.entry === '') throw new Refusal('invalid', `a ${skill.type} skill needs an entry`);
  const script = scriptOf(skill);
  const lineOf = (words: string[]): string => words.map(shellWord).join(' ');
  if (script && skill.type === 'fish') {
    const call = [skill.name, ...args];
    const line = `${lineOf(['source', script])}; ${lineOf(call)}`;
    return { file: 'fish', args: ['-c', CALL_FISH_FUNCTION, '--', script, ...call], line };
  }
  const words = script ? [skill.type === 'python' ? 'python3' : 'bash', script, ...args] : fillIn(skill, args);
  return { file: words[0] ?? '', args: words.slice(1), line: lineOf(words) };
}
