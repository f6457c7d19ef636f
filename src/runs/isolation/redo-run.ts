import type { Context } from '../../base/context.ts';
import { Refusal } from '../../base/refusal.ts';
import { readSettledSubagent } from '../ending/settle-run.ts';
import { type Resume, resumeSubagent } from '../resume-subagent.ts';
import { isActive, type Run, unreviewedChanges } from '../run.ts';

const REDO =
  "The person's files have changed since you began. Your folder now has today's files, with your changes merged in where that was possible. Read what you need again, and make your work right on them. Keep the person's changes.";

/** Resumes an isolated run in a copy of today's files, with its work merged in, to settle what conflicts. */
export async function redoRun(context: Context, id: string, resume: Resume = {}): Promise<Run> {
  const run = await readSettledSubagent(context, id);
  if (!isActive(run) && !unreviewedChanges(run)) {
    const hint = `Carry on with \`subagent resume ${run.id} "message"\`.`;
    throw new Refusal('conflict', `sub-agent ${run.id} has no changes that wait to be applied`, hint);
  }
  return resumeSubagent(context, run.id, { ...resume, redo: true, message: `${REDO}\n${resume.message ?? ''}`.trim() });
}
