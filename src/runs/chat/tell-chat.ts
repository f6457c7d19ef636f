import { chatStanding } from '../../agents/chat-standing.ts';
import type { Context } from '../../base/context.ts';
import { fingerprint, firstChars, harmless, longerThan, oneLine } from '../../base/text.ts';
import { sendOnce } from '../../chats/outbox/send-turn.ts';
import { locateSession } from '../../chats/session-store.ts';
import { type Approval, attachedChat, isAtBudget, jobOf, pendingApproval, type Run } from '../run.ts';

const CODE_CHARS = 6;
/** A chat app would break a longer request into more messages than anyone reads. */
const REQUEST_CHARS = 16_000;

export function runName({ id, task }: Run): string {
  return `Sub-agent ${id} ("${firstChars(oneLine(task), 80)}")`;
}

/** What follows `/approve`. It comes from the request's id, so a late answer cannot approve a newer request. */
export function approvalCode({ id }: Approval): string {
  return id.slice(0, CODE_CHARS);
}

/** A request that is too long to show in full cannot be approved from a chat. */
export function fitsChat({ detail }: Approval): boolean {
  return !longerThan(detail, REQUEST_CHARS);
}

export function approvalMessage(run: Run, approval: Approval): string {
  const code = approvalCode(approval);
  const wants = `${runName(run)} wants to ${approval.summary}${approval.folder ? `, in ${approval.folder}` : ''}`;
  return harmless(
    fitsChat(approval)
      ? `${wants}:\n\n${approval.detail}\n\nAnswer /approve ${code} or /deny ${code}`
      : `${wants}. That is too long to show here. Read it in the dashboard, or answer /deny ${code}`,
  );
}

/** Why a run cannot go on until the person acts, if that is so. */
export function whyStopped(run: Run): string | undefined {
  if (pendingApproval(run)) return 'waits for your approval';
  if (isAtBudget(run)) return 'has spent its budget, and waits for you to raise it in the dashboard';
  return run.held && `is held: ${run.held}`;
}

/**
 * Tells a run's chat why the run is waiting, once for each reason, if that is the person's own chat behind a bridge.
 * Never throws, but returns false if it is worth trying again, as when the outbox is full.
 */
export async function tellWhyStopped(context: Context, run: Run | undefined): Promise<boolean> {
  const chat = run?.send && attachedChat(run);
  const why = run && whyStopped(run);
  if (!run || !chat || !why) return true;
  try {
    const { settings } = context;
    if (chatStanding(settings, chat) !== 'owner' || locateSession(settings.paths.sessions, chat).value?.group)
      return true;
    const approval = pendingApproval(run);
    const text = approval ? approvalMessage(run, approval) : `${runName(run)} ${why}.\n/stop ${run.id} ends it.`;
    const key = `run ${jobOf(run)} ${approval?.id ?? run.wait?.since ?? fingerprint(why)}`;
    await sendOnce(context, chat, key, { role: 'system', text, run_id: run.id });
    return true;
  } catch {
    return false;
  }
}
