import { readFileSync, realpathSync } from 'node:fs';
import { ifPresent } from './files.ts';
import { withLock } from './lock.ts';

/**
 * Sets variables in a .env file and leaves every other byte as it is. Each line that sets one is changed, since we
 * take the first duplicate and a shell takes the last. A symbolic link is followed, not replaced.
 */
export function saveVariables(link: string, values: Record<string, string>): Promise<void> {
  const path = ifPresent(() => realpathSync(link)) ?? link;
  return withLock(path, (lock) => {
    let text = ifPresent(() => readFileSync(path, 'utf8')) ?? '';
    const newline = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
    for (const [name, value] of Object.entries(values)) {
      const lead = `^\\uFEFF?[ \\t]*(?:export[ \\t]+)?(?:ARKA_)?${name}[ \\t]*=`;
      const setting = new RegExp(`(${lead}).*?([ \\t]+#.*)?$`, 'gm');
      if (setting.test(text)) text = text.replace(setting, (_, start, comment = '') => start + value + comment);
      else text += `${/(^\uFEFF?|[\r\n])$/.test(text) ? '' : newline}${name}=${value}${newline}`;
    }
    lock.write(path, text);
  });
}
