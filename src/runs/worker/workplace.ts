import type { ToolAccess } from '../../agents/tools/tool.ts';
import { awaitingReview } from '../queue/dependencies.ts';
import type { LiveAttempt } from './live-attempt.ts';

/** Where an attempt works, and what follows from that. */
export interface Workplace {
  cwd: string;
  tools: Pick<ToolAccess, 'isolation' | 'onFileChange'>;
  /** For a model's system message. */
  guidance?: string;
  /** The message that it was resumed with, and any conflicts that it must resolve. */
  followUp?: string;
  /** For the prompt: whether the changes of the runs in `after` are in this folder. */
  earlierChanges: string;
}

function conflictWords(conflicts: string[]): string {
  if (conflicts.length === 0) return '';
  const marks = 'Lines in conflict stand between <<<<<<< person and >>>>>>> sub-agent; leave no such marks.';
  return `\n\nYou both changed these files. ${marks}\n${conflicts.map((path) => `- ${path}`).join('\n')}`;
}

/** Logs which of the runs in `after` have their changes in this folder, and returns the same text for the prompt. */
function tellEarlierChanges(live: LiveAttempt, inherited: string[]): string {
  const why = live.run.isolation ? 'conflict with what is here, or are to another repository' : 'wait for review';
  const missing = awaitingReview(live.context, live.run.after).filter(({ id }) => !inherited.includes(id));
  const notes = [
    ...inherited.map((id) => `The changes of sub-agent ${id} are already in this folder.`),
    ...missing.map(({ id }) => `The changes of sub-agent ${id} are not in this folder: they ${why}.`),
  ];
  for (const text of notes) live.note({ type: 'note', text });
  return notes.map((text) => `[${text}]\n\n`).join('');
}

export async function openWorkplace(live: LiveAttempt): Promise<Workplace> {
  const { context, run } = live;
  const followUp = run.attempt.follow_up;
  if (!run.isolation) {
    const edits = run.agent?.engine.kind === 'command' ? undefined : await import('../isolation/edits.ts');
    const tools: Workplace['tools'] = { onFileChange: (change) => edits?.recordEdit(context, run, change) };
    return { cwd: run.cwd ?? context.cwd(), tools, followUp, earlierChanges: tellEarlierChanges(live, []) };
  }
  const { top } = run.isolation;
  const { openCopy } = await import('../isolation/open-copy.ts');
  const { cwd, isolation, inherited, conflicts } = await openCopy(context, run, top);
  live.note({ type: 'note', text: `Working in a copy of ${top}.` });
  const earlierChanges = tellEarlierChanges(live, inherited);
  const guidance = `${isolation.root} is your copy of ${top}. The person will review what you change there, so commit nothing.`;
  return {
    cwd,
    tools: { isolation },
    guidance,
    earlierChanges,
    followUp: followUp && followUp + conflictWords(conflicts),
  };
}
