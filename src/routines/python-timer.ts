import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../base/text.ts';

/** A systemd timer or launchd job that Python Arka installed. It calls fish directly, whatever routines.json says. */
export interface PythonTimer {
  path: string;
  /** The shell line that removes it. */
  removal: string;
}

/** Python's timers run any other schedule every day, at midnight or at 09:00. */
const PYTHON_SCHEDULE = /^(?:\d{1,2}:\d\d|hourly|daily|every \d+[mhd])$/;
const OWN_FIELDS = ['cwd', 'allow', 'agent', 'model', 'isolate', 'tz', 'to'];

/** Whether a timer of Python Arka's would run this entry when and how it is meant to run. */
export function pythonCanRun(entry: Record<string, unknown>): boolean {
  return PYTHON_SCHEDULE.test(String(entry.schedule)) && !OWN_FIELDS.some((field) => entry[field]);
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
