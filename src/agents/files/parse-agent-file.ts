import { distance } from 'fastest-levenshtein';
import { readFrontMatter } from '../../base/files/front-matter.ts';
import { explainInFull, Refusal } from '../../base/refusal.ts';
import { parseBoolean } from '../../base/text.ts';
import { parseDuration } from '../../base/time.ts';
import { parseGrants } from '../../gates/approval.ts';
import { type AgentFile, type BrokenFile, chatPattern } from './agent-file.ts';
import { salvageChats } from './glance-at-chats.ts';

/** An editor may have inserted smart quotes, which YAML treats as part of the value. */
const uncurled = (value: string): string => value.trim().replace(/^[“„‘«](.*)[”“’»]$/, '$1');

function text(value: unknown): string {
  if (typeof value !== 'string') throw new Refusal('invalid', 'it should be text, in quotes if it has punctuation');
  return uncurled(value);
}

function texts(value: unknown): string[] {
  const items = [value].flat().filter((item) => item !== null);
  if (items.every((item) => typeof item === 'string')) return items.map(uncurled);
  throw new Refusal('invalid', 'it should be a list, like ["one", "two"]');
}

function list(value: unknown): string[] {
  const items = typeof value === 'string' ? value.split(',') : texts(value);
  return items.map(uncurled).filter((item) => item !== '');
}

function flag(value: unknown): boolean {
  const parsed = parseBoolean(text(value));
  if (parsed !== undefined) return parsed;
  throw new Refusal('invalid', 'it should be true or false');
}

function folder(value: unknown): string {
  if (/^(\/|(~|\$HOME|\$\{HOME\})(\/|$))/.test(text(value))) return text(value);
  throw new Refusal('invalid', 'it should start with / or ~/');
}

function duration(value: unknown): number {
  const seconds = parseDuration(text(value), 's');
  if (seconds > 0 && Number.isFinite(seconds)) return seconds;
  throw new Refusal('invalid', 'it should be a time above nothing, like 30m');
}

const READERS = {
  description: text,
  // Claude Code's word for having no model of its own.
  model: (value): string | undefined => (text(value).toLowerCase() === 'inherit' ? undefined : text(value)),
  command: text,
  acp: text,
  chats: (value): string[] => list(value).map(chatPattern),
  mcp: list,
  allow: (value): string[] => parseGrants(texts(value)),
  cwd: folder,
  isolate: flag,
  timeout: duration,
} satisfies { [Field in keyof AgentFile]?: (value: unknown) => AgentFile[Field] };

const FIELDS = Object.keys(READERS) as (keyof typeof READERS)[];

function ignoredNote(field: string): string {
  // `mode` is a real field of OpenCode's, not a typo for `model`.
  const meant = field !== 'mode' && FIELDS.find((known) => distance(known, field.toLowerCase()) === 1);
  return `${field} is ignored${meant ? `. Did you mean ${meant}?` : ''}`;
}

/** Fields under a heading, or a `---` that is missing or was autocorrected, would otherwise pass for instructions. */
function refuseStrayFields(source: string): void {
  if (!/^(chats|model):/m.test(source) || !/^[-–—]+\s*$/m.test(source)) return;
  throw new Refusal('invalid', 'its fields should come first, between two lines of ---');
}

export function parseAgentFile(name: string, path: string, source: string): AgentFile | BrokenFile {
  let place = { line: 1, field: '' };
  try {
    const { fields, body, lineOf } = readFrontMatter(source, (word) => Object.hasOwn(READERS, word));
    if (Object.keys(fields).length === 0) refuseStrayFields(source);
    const file: AgentFile = { name, path, chats: [], mcp: [], allow: [], instructions: body, notes: [] };
    for (const [written, value] of Object.entries(fields)) {
      const field = FIELDS.find((known) => known === written.toLowerCase());
      place = { line: lineOf(written) ?? 1, field: `${written}: ` };
      if (field && value !== null && value !== '') Object.assign(file, { [field]: READERS[field](value) });
      if (!field && !(written === 'name' && value === name)) file.notes.push(ignoredNote(written));
      if (file.command && (file.acp || file.model))
        throw new Refusal('invalid', 'an agent with a command can have no model or acp');
    }
    return file;
  } catch (error) {
    const explained = explainInFull(error);
    const [, cause = explained, line = place.line] = /^(not valid YAML.*) at line (\d+), column/.exec(explained) ?? [];
    return { name, path, chats: salvageChats(source), fault: `${path}:${line}: ${place.field}${cause}` };
  }
}
