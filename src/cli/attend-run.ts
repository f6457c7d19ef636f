import type { Context } from '../base/context.ts';
import { type Follower, followSubagent } from '../runs/follow-subagent.ts';
import { type Approval, pendingApproval, type Run } from '../runs/run.ts';
import { answerApproval } from '../runs/steer-subagent.ts';
import { askForApproval, canAsk } from './approval-prompt.ts';
import { warn } from './output.ts';

/** Follows a run in the foreground, putting its approvals to the person. Ctrl-C leaves the run going. */
export async function attendRun(context: Context, id: string, follower: Follower = {}): Promise<Run> {
  process.once('SIGINT', () => {
    warn('', `Sub-agent ${id} goes on. Stop it with: subagent cancel ${id}`);
    process.exit(130);
  });
  let question: { id: string; withdraw: AbortController } | undefined;
  const put = async (approval: Approval, signal: AbortSignal): Promise<void> => {
    if (!canAsk())
      return warn(`Sub-agent ${id} wants to ${approval.summary}. Answer with: subagent approve ${id} (or deny)`);
    const approved = await askForApproval({ folder: '', ...approval }, signal);
    if (approved === undefined) warn('(answered elsewhere)');
    else await answerApproval(context, id, approved, approval.id);
  };
  const onLook = (run: Run): void => {
    const approval = pendingApproval(run);
    if (approval?.id === question?.id) return;
    question?.withdraw.abort();
    question = approval && { id: approval.id, withdraw: new AbortController() };
    if (approval && question) put(approval, question.withdraw.signal).catch((error: Error) => warn(error.message));
  };
  try {
    return await followSubagent(context, id, { ...follower, onLook });
  } finally {
    question?.withdraw.abort();
  }
}
