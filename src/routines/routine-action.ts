import { Refusal } from '../base/refusal.ts';
import { shellWord } from '../base/text.ts';

// An action is a fish command line. One that only calls `agent` with literal words is a task for a sub-agent.

const AGENT_CALL = /^agent(?:\s|$)/;
/** Python Arka's skills, which it stores as commands. */
const SKILL_CALL = /^(?:daily_brief(?:\s|$)|weather$)/;

const DOUBLE_QUOTED = String.raw`"(?<double>(?:[^"\\$]|\\[^])*)"`;
const UNQUOTED = String.raw`\\(?<escaped>[^\w\n])|(?<bare>[^ \t\r\n'"\\$;&|<>(){}*]+)|(?<gap>[ \t]+)`;
const POSIX_PIECE = new RegExp(`'(?<single>[^']*)'|${DOUBLE_QUOTED}|${UNQUOTED}`, 'gy');
const FISH_PIECE = new RegExp(String.raw`'(?<fish>(?:[^'\\]|\\[^])*)'|${DOUBLE_QUOTED}|${UNQUOTED}`, 'gy');

function unquoted({ single, fish, double, escaped, bare }: Record<string, string | undefined>): string {
  if (fish !== undefined) return fish.replace(/\\(['\\])/g, '$1');
  if (double !== undefined) return double.replace(/\\(["$\\])/g, '$1');
  return single ?? escaped ?? bare ?? ' ';
}

/** The line's words, unquoted and joined by spaces. Undefined if it has any other shell syntax. */
function literalText(line: string, piece: RegExp): string | undefined {
  let text = '';
  let read = 0;
  let startsWord = true;
  for (const { 0: written, groups = {} } of line.matchAll(piece)) {
    if (startsWord && /^[#~]/.test(groups.bare ?? '')) return undefined;
    text += unquoted(groups);
    read += written.length;
    startsWord = groups.gap !== undefined;
  }
  return read === line.length ? text : undefined;
}

/** The task of a plain `agent …` action. Python Arka quotes it for POSIX, and people who write fish use `\'`. */
export function agentTask(action: string): string | undefined {
  const line = action.trim();
  if (!AGENT_CALL.test(line)) return undefined;
  return (literalText(line, POSIX_PIECE) ?? literalText(line, FISH_PIECE))?.slice('agent '.length);
}

/**
 * Fish and sh read a backslash in single quotes differently, and this must work in both, so it goes in double quotes.
 */
function quoted(text: string): string {
  return shellWord(text).replaceAll('\\', String.raw`'"\\"'`);
}

export function agentAction(task: string): string {
  return `agent ${quoted(task)}`;
}

export function reminderAction(text: string): string {
  return `echo ${quoted(text)}`;
}

/** What to store for text that a person typed as a routine's task. */
export function actionFor(typed: string): string {
  const text = typed.trim();
  if (SKILL_CALL.test(text)) return text;
  if (!AGENT_CALL.test(text)) return agentAction(text);
  if (agentTask(text) !== undefined) return text;
  throw new Refusal(
    'invalid',
    'text that starts with "agent" is read as a command, and this one has shell syntax or an open quote',
    'Leave out the word "agent" to make it a task. To run it in fish, use `arka routines add --command`.',
  );
}
