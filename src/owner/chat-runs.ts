import { join } from 'node:path';
import type { Context } from '../base/context.ts';
import { makeFolder } from '../base/files/files.ts';
import { Refusal } from '../base/refusal.ts';
import type { Chat } from '../chats/chat.ts';
import { agentFor } from '../runs/admit-attempt.ts';
import { admitTask } from '../runs/admit-task.ts';
import { runName, whyStopped } from '../runs/chat/tell-chat.ts';
import { activeSubagents, listSubagents } from '../runs/list-subagents.ts';
import { isAttachedTo, type Run, shownState } from '../runs/run.ts';
import { spawnSubagent } from '../runs/spawn-subagent.ts';
import type { OwnChat } from './own-chat.ts';

const MOST_OPEN = 10;
const RUNS_SEARCHED = 500;
const ENDED_LISTED = 10;
/** A sub-agent reads its folder without approval, so one started from a bridge does not get the home folder. */
const WORK_FOLDER = 'arka-workspace';

/** The chat's runs that have not ended, newest first. */
export function openRuns(context: Context, chat: Chat): Run[] {
  return activeSubagents(context).filter((run) => isAttachedTo(run, chat));
}

/** The open ones, and then the latest of the others. */
export function recentRuns(context: Context, chat: Chat): Run[] {
  const ended = listSubagents(context, RUNS_SEARCHED).items.filter(
    (run) => run.phase === 'ended' && isAttachedTo(run, chat),
  );
  return [...openRuns(context, chat), ...ended.slice(0, ENDED_LISTED)];
}

export function runsOfRequest(context: Context, requestId: string): Run[] {
  return listSubagents(context, RUNS_SEARCHED).items.filter((run) => run.request_id === requestId);
}

export function runLine(run: Run): string {
  return `${runName(run)} ${whyStopped(run) ?? `[${shownState(run)}]`}`;
}

function folderFor(context: Context, { from }: OwnChat): string {
  if (from === 'terminal') return context.cwd();
  const folder = join(context.settings.paths.home, WORK_FOLDER);
  makeFolder(folder);
  return folder;
}

/**
 * Starts or queues a sub-agent for a chat, and returns the reply. Only `/spawn` at the terminal gets the agent's
 * grants.
 */
export async function startRun(context: Context, own: OwnChat, task: string, by: 'person' | 'model'): Promise<string> {
  const { chat, from, requestId } = own;
  const admitted = admitTask(context, task);
  const open = openRuns(context, chat);
  // A model may delegate the same task again while it is still running.
  const same = by === 'model' && open.find((run) => run.task === admitted);
  if (same) return `Sub-agent ${same.id} already has this task.`;
  if (open.length >= MOST_OPEN) {
    throw new Refusal('busy', `this chat has ${MOST_OPEN} sub-agents at work or queued`, 'Wait, or /stop one.');
  }
  const asker = by === 'person' && from === 'terminal' ? 'person' : 'program';
  const cwd = (await agentFor(context, chat, { asker })).cwd ?? folderFor(context, own);
  const run = await spawnSubagent(context, { task, chat, cwd, asker, requestId, queue: true, send: from === 'bridge' });
  const verb = run.phase === 'queued' ? 'Queued' : 'Started';
  return `${verb} sub-agent ${run.id} in ${cwd}. Its result will come to this chat.`;
}
