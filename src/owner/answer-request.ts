import type { Context } from '../base/context.ts';
import { Refusal } from '../base/refusal.ts';
import type { Chat } from '../chats/chat.ts';
import { approvalCode, approvalMessage, fitsChat } from '../runs/chat/tell-chat.ts';
import { type Approval, pendingApproval, type Run } from '../runs/run.ts';
import { answerApproval } from '../runs/steer-subagent.ts';
import { openRuns } from './chat-runs.ts';

type Request = { run: Run; approval: Approval };

function requestsIn(context: Context, chat: Chat): Request[] {
  const requests = openRuns(context, chat).flatMap((run) => {
    const approval = pendingApproval(run);
    return approval ? [{ run, approval }] : [];
  });
  if (requests.length === 0) throw new Refusal('not_found', 'no sub-agent of this chat waits for an approval');
  return requests;
}

function requestWith(requests: Request[], code: string): Request {
  const request = requests.find(({ approval }) => approvalCode(approval) === code.toLowerCase());
  if (request) return request;
  throw new Refusal('not_found', 'no request that waits has that code', '/approve alone shows those that do.');
}

const shown = (requests: Request[]): string =>
  requests.map(({ run, approval }) => approvalMessage(run, approval)).join('\n\n');

/** Without a code, it only lists the waiting requests. */
export async function approve(context: Context, chat: Chat, code: string): Promise<string> {
  const requests = requestsIn(context, chat);
  if (code === '') return shown(requests);
  const { run, approval } = requestWith(requests, code);
  if (!fitsChat(approval)) {
    throw new Refusal('too_large', 'that request is too long to have been shown here', 'Approve it in the dashboard.');
  }
  await answerApproval(context, run.id, { approved: true }, approval.id);
  return `Approved, this once. Sub-agent ${run.id} goes on.`;
}

/** `words` is a code, a reason or both. Denying is safe, so a single waiting request needs no code. */
export async function deny(context: Context, chat: Chat, words: string): Promise<string> {
  const requests = requestsIn(context, chat);
  const [, code, reason] = /^(?:([0-9a-f]{6})(?:\s+|$))?(.*)$/is.exec(words) ?? [];
  const only = requests.length === 1 ? requests[0] : undefined;
  const request = code ? requestWith(requests, code) : only;
  if (!request) return shown(requests);
  await answerApproval(context, request.run.id, { approved: false, reason }, request.approval.id);
  return `Denied. Sub-agent ${request.run.id} has been told.`;
}
