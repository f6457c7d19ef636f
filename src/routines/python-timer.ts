import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../base/text.ts';

/** A systemd timer or launchd job that Python Arka installed. It calls fish directly, whatever routines.json says. */
export interface PythonTimer {
  path: string;
  /** The shell line that removes it. */
  removal: string;
}

export function pythonTimer(home: string, id: string): PythonTimer | undefined {
  const name = `arka-routine-${id}`;
  const unit = join(home, '.config/systemd/user', name);
  if (existsSync(`${unit}.timer`)) {
    const files = ['timer', 'service'].map((kind) => shellWord(`${unit}.${kind}`)).join(' ');
    return {
      path: `${unit}.timer`,
      removal: `systemctl --user disable --now ${shellWord(`${name}.timer`)}; rm ${files}`,
    };
  }
  const path = join(home, 'Library/LaunchAgents', `com.arka.routine.${id}.plist`);
  return existsSync(path) ? { path, removal: `launchctl unload ${shellWord(path)}; rm ${shellWord(path)}` } : undefined;
}
