import type { Context } from '../base/context.ts';
import { type Follower, followSubagent } from '../runs/follow-subagent.ts';
import { type Approval, pendingApproval, type Run } from '../runs/run.ts';
import { answerApproval } from '../runs/steer-subagent.ts';
import { askForApproval, canAsk } from './approval-prompt.ts';
import { warn } from './output.ts';
import { approvalHint, budgetNote, queueNote } from './run-words.ts';

/** Follows a run in the foreground, putting its approvals to the person. Ctrl-C leaves the run going. */
export async function attendRun(context: Context, id: string, follower: Follower = {}): Promise<Run> {
  process.once('SIGINT', () => {
    warn('', `Sub-agent ${id} goes on. Stop it with: subagent cancel ${id}`);
    process.exit(130);
  });
  let prompt: { id: string; withdraw: AbortController } | undefined;
  const put = async (approval: Approval, signal: AbortSignal): Promise<void> => {
    if (!canAsk()) return warn(`Sub-agent ${id} wants to ${approval.summary}. ${approvalHint(id, approval)}`);
    const decision = await askForApproval(approval, signal);
    if (decision === undefined) warn('(answered elsewhere)');
    else await answerApproval(context, id, decision, approval.id);
  };
  let toldOfQueue: string | undefined;
  let toldOfBudget: string | undefined;
  const onLook = (run: Run): void => {
    if (toldOfBudget !== budgetNote(run)) warn(budgetNote(run));
    toldOfBudget = budgetNote(run);
    if (run.phase === 'queued' && toldOfQueue !== (run.held ?? '')) {
      toldOfQueue = run.held ?? '';
      warn(queueNote(context, run));
    }
    const approval = pendingApproval(run);
    if (approval?.id === prompt?.id) return;
    prompt?.withdraw.abort();
    prompt = approval && { id: approval.id, withdraw: new AbortController() };
    if (approval && prompt) put(approval, prompt.withdraw.signal).catch((error: Error) => warn(error.message));
  };
  try {
    return await followSubagent(context, id, { ...follower, onLook });
  } finally {
    prompt?.withdraw.abort();
  }
}
