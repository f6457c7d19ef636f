import type { Overview } from '../../../app/overview/overview.ts';
import type { Run } from '../../../runs/run.ts';
import { memoFor } from '../../memo.ts';
import { PARTING } from '../../text/cells.ts';
import { safeLine } from '../../text/format.ts';

const RUNS_COMPARED = 30;
const CHARS_COMPARED = 2000;
/** A start such as "Fix the" leaves room for what follows it in any list. */
const SHORT_START = 10;

/** The length of the whole words that both start with. It is 0 if `task` has nothing of its own after them. */
function sharedStart(task: string, other: string): number {
  if (task === other) return 0;
  let wordStart = 0;
  for (let at = 0; at < Math.min(task.length, CHARS_COMPARED); at++) {
    if (task[at] !== other[at]) return wordStart;
    if (task[at] === ' ' || task[at] === '\n') wordStart = at + 1;
  }
  return 0;
}

/** A text that holds a run's task, with `PARTING` where the task parts from the recent one that is most like it. */
export function taskCell(run: Run, { runs }: Overview, text = run.task): string {
  const { task } = run;
  const shared = memoFor(run, [runs], () =>
    Math.max(0, ...runs.slice(0, RUNS_COMPARED).map((other) => sharedStart(task, other.task))),
  );
  if (shared <= SHORT_START) return safeLine(text);
  const at = text.indexOf(task) + shared;
  return safeLine(text.slice(0, at)) + PARTING + safeLine(text.slice(at));
}
