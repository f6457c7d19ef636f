import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { decodeText, PRIVATE_FILE } from '../../base/files/files.ts';
import { Refusal } from '../../base/refusal.ts';

/** Lets the person edit a text in their editor, which gets the terminal until it ends. */
export function editInEditor({ settings }: Context, text: string): string {
  const editor = settings.env.VISUAL ?? settings.env.EDITOR ?? 'vi';
  const folder = mkdtempSync(join(tmpdir(), 'arka-edit-'));
  try {
    const path = join(folder, 'message.md');
    writeFileSync(path, text && `${text}\n`, { mode: PRIVATE_FILE });
    // The variable is a command line, as in `code --wait`.
    const { status, signal } = spawnSync('/bin/sh', ['-c', `${editor} "$1"`, 'sh', path], {
      stdio: 'inherit',
      env: settings.processEnv,
    });
    if (status !== 0) {
      const ending = signal ? `was ended by ${signal}` : `ended with code ${status}`;
      throw new Refusal('invalid', `${editor} ${ending}`, 'Your text is unchanged. Check $EDITOR.');
    }
    return decodeText(readFileSync(path)).replace(/\r\n/g, '\n').replace(/\n$/, '');
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
