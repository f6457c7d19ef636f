import { writeFileSync } from 'node:fs';
import stripJsonComments from 'strip-json-comments';
import type * as v from 'valibot';
import { LIMITS } from '../limits.ts';
import { PRIVATE_FILE, readText } from './files.ts';
import { type Loaded, readJson } from './json-file.ts';

// For the JSON files that people edit, which may have comments and trailing commas.

const plainJson = (text: string): string => stripJsonComments(text, { trailingCommas: true });

/** A settings file that is blank, as after `touch`, or holds only comments, sets nothing. */
export function parseSettingsJson(text: string): unknown {
  return JSON.parse(plainJson(text).trim() || '{}');
}

export function readSettingsJson<T>(path: string, schema: v.GenericSchema<unknown, T>): Loaded<T> {
  return readJson(path, schema, undefined, parseSettingsJson);
}

export function readLooseJson<T>(path: string, schema: v.GenericSchema<unknown, T>, rereads?: number): Loaded<T> {
  return readJson(path, schema, rereads, (text) => JSON.parse(plainJson(text)));
}

/** We write plain JSON, for Python Arka's sake. Call this first to back up a file whose comments would be lost. */
export function keepComments(path: string): void {
  const text = readText(path, LIMITS.fileBytes) ?? '';
  if (stripJsonComments(text) !== text) writeFileSync(`${path}.commented-${Date.now()}`, text, { mode: PRIVATE_FILE });
}
