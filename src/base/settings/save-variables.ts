import { chmodSync, existsSync, readFileSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { inFolder, PRIVATE_FILE, withFile } from '../files/files.ts';
import { withLock } from '../files/lock.ts';

/**
 * Sets variables in a .env file and leaves every other byte as it is. Duplicates are all updated, since we take the
 * first and a shell takes the last. A symlink is followed, not replaced.
 */
export async function saveVariables(link: string, values: Record<string, string>): Promise<void> {
  // This also creates the file that a dangling link points to.
  if (!existsSync(link)) inFolder(dirname(link), () => withFile(link, 'a', () => {}));
  const path = realpathSync(link);
  await withLock(path, (lock) => {
    let text = readFileSync(path, 'utf8');
    const newline = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
    for (const [name, value] of Object.entries(values)) {
      const lead = `^\\uFEFF?[ \\t]*(?:export[ \\t]+)?(?:ARKA_)?${name}[ \\t]*=`;
      const setting = new RegExp(`(${lead}).*?([ \\t]+#.*)?$`, 'gm');
      if (setting.test(text)) text = text.replace(setting, (_, start, comment = '') => start + value + comment);
      else text += `${/(^\uFEFF?|[\r\n])$/.test(text) ? '' : newline}${name}=${value}${newline}`;
    }
    // The file may be getting a token, and an in-place write to a linked file would keep its old mode.
    chmodSync(path, PRIVATE_FILE);
    lock.write(link, text);
  });
}
