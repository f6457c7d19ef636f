import { join } from 'node:path';
import { readText } from '../../base/files/files.ts';
import { LIMITS } from '../../base/limits.ts';
import { fileRefusal } from '../../base/refusal.ts';
import type { Settings } from '../../base/settings/settings.ts';
import { lastChars } from '../../base/text.ts';

/** The notes are sent with every message, so only the newest this many characters are used. */
const MEMORY_CHARS = 16_000;

/** Python Arka's long-term notes about the person. */
export function readNotes({ paths }: Settings): string | undefined {
  const path = join(paths.config, 'agent-memory/MEMORY.md');
  try {
    const whole = readText(path, LIMITS.fileBytes)?.replaceAll('\r\n', '\n').trim() ?? '';
    const kept = lastChars(whole, MEMORY_CHARS);
    return (kept === whole ? whole : kept.slice(kept.indexOf('\n') + 1)) || undefined;
  } catch (error) {
    throw fileRefusal(path, error);
  }
}
