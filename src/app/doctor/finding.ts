import type { Env } from '../../base/settings/paths.ts';
import { shellWord } from '../../base/text.ts';

export interface Finding {
  kind:
    | 'setting'
    | 'folder'
    | 'engine'
    | 'agent'
    | 'damaged'
    | 'lost'
    | 'undelivered'
    | 'stranded'
    | 'service'
    | 'routine';
  /** Advice needs no fixing, and does not change the exit code. */
  severity: 'problem' | 'advice';
  text: string;
  /** Commands to paste: the usual way out first, then others. */
  fixes: string[];
  /** What `--fix` does about it. Returns a line that says what was done. */
  repair?(): Promise<string>;
}

export const FIX_COMMAND = 'arka doctor --fix';

export function problem(kind: Finding['kind'], text: string, ...fixes: string[]): Finding {
  return { kind, severity: 'problem', text, fixes };
}

export function advice(kind: Finding['kind'], text: string, ...fixes: string[]): Finding {
  return { kind, severity: 'advice', text, fixes };
}

export function editCommand(env: Env, path: string): string {
  return `${env.VISUAL || env.EDITOR || 'vi'} ${shellWord(path)}`;
}

export function moveAwayCommand(path: string): string {
  return `mv -i ${shellWord(path)} ${shellWord(`${path}.old`)}`;
}
