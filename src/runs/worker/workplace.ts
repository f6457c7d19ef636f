import type { ToolAccess } from '../../agents/tools/tool.ts';
import type { LiveAttempt } from './live-attempt.ts';

/** Where an attempt works, and what follows from that. */
export interface Workplace {
  cwd: string;
  tools: Pick<ToolAccess, 'isolation' | 'onFileChange'>;
  /** For a model's system message. */
  guidance?: string;
  /** What the attempt is asked, when it is not the first. */
  followUp?: string;
}

function conflictWords(conflicts: string[]): string {
  if (conflicts.length === 0) return '';
  const marks = 'Lines in conflict stand between <<<<<<< person and >>>>>>> sub-agent; leave no such marks.';
  return `\n\nYou both changed these files. ${marks}\n${conflicts.map((path) => `- ${path}`).join('\n')}`;
}

export async function openWorkplace(live: LiveAttempt): Promise<Workplace> {
  const { context, run } = live;
  const followUp = run.attempt.follow_up;
  if (!run.isolation) {
    const edits = run.agent?.engine.kind === 'command' ? undefined : await import('../isolation/edits.ts');
    const tools: Workplace['tools'] = { onFileChange: (change) => edits?.recordEdit(context, run, change) };
    return { cwd: run.cwd ?? context.cwd(), tools, followUp };
  }
  const { top } = run.isolation;
  const { openCopy } = await import('../isolation/open-copy.ts');
  const { cwd, isolation, notes, conflicts } = await openCopy(context, run, top);
  for (const text of notes) live.note({ type: 'note', text });
  const guidance = `${isolation.root} is your copy of ${top}. The person will review what you change there.`;
  return { cwd, tools: { isolation }, guidance, followUp: followUp && followUp + conflictWords(conflicts) };
}
