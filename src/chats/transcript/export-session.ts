import { existsSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Context } from '../../base/context.ts';
import { PRIVATE_FILE } from '../../base/files/files.ts';
import { Refusal } from '../../base/refusal.ts';
import { expandPath } from '../../base/settings/paths.ts';
import type { Chat } from '../chat.ts';
import { sessionMarkdown } from './session-markdown.ts';
import { readWholeTranscript } from './transcript.ts';

/** Writes a whole chat to a new file: as JSON if its name ends in .json, and otherwise as Markdown. */
export function exportToFile(context: Context, chat: Chat, file: string): { path: string; turns: number } {
  if (file.trim() === '') throw new Refusal('invalid', 'An export needs a file name, such as chat.md.');
  const path = expandPath(file.trim(), context.settings.env);
  if (existsSync(path)) throw new Refusal('conflict', `${path} exists.`, 'Choose another name.');
  if (!existsSync(dirname(path))) throw new Refusal('not_found', `There is no folder ${dirname(path)}.`);
  const transcript = readWholeTranscript(context, chat);
  if (transcript.turn_count === 0) throw new Refusal('not_found', `No turns in session ${transcript.key}.`);
  const text = /\.json$/i.test(path) ? JSON.stringify(transcript, null, 2) : sessionMarkdown(transcript);
  writeFileSync(path, `${text}\n`, { flag: 'wx', mode: PRIVATE_FILE });
  return { path, turns: transcript.turn_count };
}
