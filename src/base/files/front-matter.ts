import { parse, YAMLParseError } from 'yaml';
import { Refusal } from '../refusal.ts';
import { oneLine } from '../text.ts';

export interface Markdown {
  /** Every scalar is text or null, so that version 1.10 is not read as 1.1. Empty without front matter. */
  fields: Record<string, unknown>;
  body: string;
  /** The line of the file on which a top-level field is set. */
  lineOf(field: string): number | undefined;
}

const MAX_CHARS = 64 * 1024;
const CLOSING_FENCE = /^(?:---|\.\.\.)[ \t]*$/m;
const LATE_FRONT_MATTER = /^[ \t]*---[ \t]*\n[ \t]*(name|description|metadata|requires|os):/im;
/** A top-level field and its wrapped lines. */
const TEXT_FIELD = /^([\w-]+):[ \t]+(\S.*(?:\n[ \t]+\S.*)*)/gm;
const INDENTED_LABEL = /\n[ \t]+([a-z][\w-]*):/g;
/** Agent files shared for Claude Code often continue `description` with unindented <example> blocks. */
const WITH_EXAMPLES = /^(description):[ \t]+(\S.*(?:\n+Examples?:)?\n+<example>[\s\S]*<\/example>.*)/m;
const PROSE_FIELD = /^(description|argument-hint|when[_-]to[_-]use)$/i;

/** Whether a word names a field that the reader of the file acts on. */
export type IsField = (word: string) => boolean;

function parseYaml(yaml: string): unknown {
  return parse(yaml, { schema: 'failsafe', customTags: ['null'], merge: true, logLevel: 'error' });
}

/** The field on one quoted line, padded with blank lines so that later errors keep their line numbers. */
function quoted(name: string, value: string): string {
  return `${name}: ${JSON.stringify(oneLine(value))}${value.replace(/[^\n]/g, '')}`;
}

/**
 * An indented `word:` may be a misindented field, which quoting would swallow. In prose fields only known field names
 * count, since other words with a colon are normal there.
 */
function hidesField(name: string, value: string, isField: IsField): boolean {
  return [...value.matchAll(INDENTED_LABEL)].some(([, word = '']) => !PROSE_FIELD.test(name) || isField(word));
}

/** People write `description: Tidy. Use when: asked`, which is not YAML. Claude Code reads it as text, and so do we. */
function quoteLooseText(field: string, name: string, value: string): string {
  if (/^[[{|>&*]/.test(value) && !PROSE_FIELD.test(name)) return field;
  try {
    const [parsed] = Object.values(parseYaml(field) as object);
    if (typeof parsed !== 'object' || !PROSE_FIELD.test(name)) return field;
  } catch {
    // Not valid YAML, so quote it.
  }
  return quoted(name, value);
}

function parseFields(yaml: string, isField: IsField): unknown {
  try {
    return parseYaml(yaml);
  } catch {
    const withExamples = yaml.replace(WITH_EXAMPLES, (_, name, value) => quoted(name, value));
    const mended = withExamples.replace(TEXT_FIELD, (field, name, value) =>
      hidesField(name, value, isField) ? field : quoteLooseText(field, name, value),
    );
    return parseYaml(mended);
  }
}

function causeOf(error: Error, yaml: string): string {
  // YAML takes `*:family` for an alias, and its error says neither that nor where.
  const alias = /^Unresolved alias.*?\): (.*)/.exec(error.message)?.[1];
  if (!alias) return error.message.split(error instanceof YAMLParseError ? /:?\n/ : '\n')[0] ?? '';
  const before = yaml.slice(0, yaml.indexOf(`*${alias}`)).split('\n');
  return `*${alias} needs quotes at line ${before.length}, column ${(before.at(-1)?.length ?? 0) + 1}`;
}

function fieldsOf(yaml: string, isField: IsField): Markdown['fields'] {
  let fields: unknown;
  try {
    fields = parseFields(yaml, isField) ?? {};
  } catch (error) {
    throw new Refusal('invalid', `not valid YAML: ${causeOf(error as Error, yaml)}`);
  }
  if (typeof fields === 'object' && !Array.isArray(fields)) return fields as Markdown['fields'];
  throw new Refusal('invalid', 'its front matter should be a set of named fields', 'Put a space after each colon.');
}

/** Splits a skill or an agent file into its YAML front matter and its text. */
export function readFrontMatter(source: string, isField: IsField): Markdown {
  const text = source.replace(/\r\n?/g, '\n');
  const start = /^\s*---[ \t]*\n/.exec(text)?.[0].length;
  if (start === undefined) {
    if (!LATE_FRONT_MATTER.test(text)) return { fields: {}, body: text.trim(), lineOf: () => undefined };
    throw new Refusal('invalid', 'its front matter should be the first thing in the file');
  }
  const fence = CLOSING_FENCE.exec(text.slice(start));
  if (!fence) throw new Refusal('invalid', 'its front matter has no closing ---');
  if (fence.index > MAX_CHARS) throw new Refusal('too_large', 'its front matter is larger than 64 KiB');
  const end = start + fence.index;
  // Text copied from a web page is indented with no-break spaces, which YAML would read as part of a key.
  const yaml = text.slice(0, end).replaceAll('\u00a0', ' ');
  return {
    fields: fieldsOf(yaml, isField),
    body: text.slice(end + fence[0].length).trim(),
    lineOf: (field) => yaml.split('\n').findIndex((line) => line.startsWith(`${field}:`)) + 1 || undefined,
  };
}
