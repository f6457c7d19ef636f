import type { Context } from '../base/context.ts';
import { EXIT_CODES } from '../base/exit-codes.ts';
import { type Follower, followSubagent } from '../runs/follow-subagent.ts';
import { type Approval, pendingApproval, type Run } from '../runs/run.ts';
import { answerApproval } from '../runs/steer-subagent.ts';
import { askForApproval, canAsk } from './approval-prompt.ts';
import { stdout, warn } from './output.ts';
import { approvalHint, budgetNote, queueNote } from './run-words.ts';

/** Follows a run in the foreground, and prompts for its approvals. Ctrl-C leaves the run going. */
export async function attendRun(context: Context, id: string, { onEvents }: Pick<Follower, 'onEvents'>): Promise<Run> {
  process.once('SIGINT', () => {
    warn('', `Sub-agent ${id} goes on. Stop it with: subagent cancel ${id}`);
    process.exit(EXIT_CODES.cancelled);
  });
  let prompt: { id: string; withdraw: AbortController } | undefined;
  const ask = async (approval: Approval, signal: AbortSignal): Promise<void> => {
    if (!canAsk()) return warn(`Sub-agent ${id} wants to ${approval.summary}. ${approvalHint(id, approval)}`);
    const decision = await askForApproval(approval, { signal });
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
    if (approval && prompt) ask(approval, prompt.withdraw.signal).catch((error: Error) => warn(error.message));
  };
  try {
    return await followSubagent(context, id, { onEvents, onLook, signal: stdout.closed });
  } finally {
    prompt?.withdraw.abort();
  }
}
