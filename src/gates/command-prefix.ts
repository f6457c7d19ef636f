import { shellWord } from '../base/text.ts';
import { isShell, readCall, runsInput } from './shell-call.ts';
import { splitCommands } from './shell-line.ts';

/** Quotes inside which no shell expands anything. */
const INERT_QUOTES = /'[^'\\]*'|"[^"$`\\]*"/g;
/** What chains, pipes, redirects, substitutes or escapes, and the spaces that shells disagree about. */
const SHELL_SYNTAX = /['"\\$`;&|<>(){}#!]|[^\S \t]/;
/** After these, the next word is what really runs: `npm run build`. */
const RUNS_NEXT_WORD = /^(?:run|run-script|exec|x|dlx|compose)$/;
/** A grant of one of these with no subcommand would be as good as `shell`. */
const DOES_ANYTHING = /^(?:git|gh|npm|npx|pnpm|yarn|bun|deno|uvx?|docker|ssh|curl|wget|find|awk|sed|eval|rm)$/;

/** The words of a line that starts one program and does nothing else. */
function plainWords(line: string): string[] | undefined {
  return SHELL_SYNTAX.test(line.replace(INERT_QUOTES, '')) ? undefined : splitCommands(line, 'sh')[0]?.words;
}

/** Whether `line` is the prefix itself, or the prefix with more plain arguments. */
export function prefixCovers(prefix: string, line: string): boolean {
  if (line === prefix) return true;
  const start = plainWords(prefix);
  const words = plainWords(line.replace(/\n$/, ''));
  return start !== undefined && words !== undefined && start.every((word, index) => word === words[index]);
}

/** The prefix that "always" grants: the program and its subcommand, or the whole line if those would cover too much. */
export function prefixOf(line: string): string | undefined {
  const words = plainWords(line.trim());
  if (!words) return line.trim() || undefined;
  const call = readCall(words);
  const start = words.slice(0, RUNS_NEXT_WORD.test(words[1] ?? '') ? 3 : 2);
  // Arka's commands approve requests and give grants, so any prefix of them could be used to gain every grant.
  if (call.name === 'arka') return undefined;
  // `git`, `python` or `npm run` alone would cover almost anything.
  const isOpenEnded = call.name === '' || runsInput(call) || DOES_ANYTHING.test(call.name);
  if ((start.length === 1 && isOpenEnded) || RUNS_NEXT_WORD.test(start.at(-1) ?? '')) return undefined;
  const isWrapped = call.args.length !== words.length - 1 || isShell(call);
  return isWrapped || start.some((word) => word.startsWith('-')) ? line.trim() : start.map(shellWord).join(' ');
}
