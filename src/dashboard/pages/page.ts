import type { ListedSession, Session } from '../../chats/session.ts';
import type { LogSegment } from '../../runs/log-window.ts';
import type { Run } from '../../runs/run.ts';
import type { LoggedEvent } from '../../runs/run-events.ts';
import type { Look } from '../panes/pane.ts';
import { wrap } from '../text.ts';
import { fixedBlock, type Scrollable } from '../viewport.ts';

/** What the detail pane shows. */
export interface Page extends Scrollable {
  title: string;
  note?: string;
  /** Lines that stay while the rest scrolls. */
  head?: string[];
}

export type PageLook = Look & { width: number };

/** The part of a run's log that is in memory. */
export interface LogView {
  segments: readonly LogSegment<LoggedEvent>[];
  atStart: boolean;
  atEnd: boolean;
}

/** The selected item, when it has more to it than the overview holds. */
export interface Subject {
  session?: ListedSession;
  run?: Run;
}

/** What is read from disk for the subject only. */
export interface Sources {
  session?: Session;
  log?: LogView;
}

/** A page of lines that are short enough to lay out at once. Each is wrapped if it needs to be. */
export function plainPage(title: string, width: number, lines: (string | string[] | false | undefined)[]): Page {
  const rows = lines.flat().flatMap((line) => (typeof line === 'string' ? wrap(line, width) : []));
  return { title, rests: 'start', blocks: [fixedBlock('all', rows)] };
}

const remembered = new WeakMap<object, { inputs: unknown[]; value: unknown }>();

/** Keeps one worked-out value for an object, for as long as the object lives and the inputs stay the same. */
export function rememberFor<T>(owner: object, inputs: unknown[], compute: () => T): T {
  const known = remembered.get(owner);
  if (known?.inputs.every((input, index) => input === inputs[index])) return known.value as T;
  const value = compute();
  remembered.set(owner, { inputs, value });
  return value;
}
