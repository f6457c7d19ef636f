import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { requireDailyRoom, requirePrices } from '../agents/usage/budget.ts';
import type { Context } from '../base/context.ts';
import { Refusal } from '../base/refusal.ts';
import { expandPath } from '../base/settings/paths.ts';
import { randomId } from '../base/text.ts';
import { localStamp } from '../base/time.ts';
import type { Chat } from '../chats/chat.ts';
import { screenText } from '../gates/screen-text.ts';
import { type AttemptOptions, admitAttempt, agentFor, QUEUED } from './admit-attempt.ts';
import { admitTask } from './admit-task.ts';
import { readSubagent } from './read-subagent.ts';
import { createRun } from './record/run-store.ts';
import type { Run } from './run.ts';

const MOST_AFTER = 50;

export interface Spawn extends AttemptOptions {
  task: string;
  /** The chat whose context the run gets, and where its result goes. */
  chat?: Chat;
  /** The folder to work in, when it is not the caller's. */
  cwd?: string;
  /** Run ids or their prefixes. It is queued until those are done, and is given their results. */
  after?: string[];
  /** Works in a copy of the folder's repository. Without it, the agent's file decides. */
  isolate?: boolean;
  /** Refuses isolation if the copy would include anything outside this folder. */
  within?: string;
  routineId?: string;
  /** The webhook message that asks for it. */
  requestId?: string;
  /** Its result also goes to the outbox: to its chat, or wherever its routine sends it. */
  send?: boolean;
}

/** The absolute path of the folder that a run would work in. */
export function workFolder(context: Context, given: string | undefined): string {
  if (given?.trim() === '') throw new Refusal('usage', 'the folder has no name', 'Name one, or leave it out.');
  const named = given ?? '.';
  const folder = /^[~/]/.test(named) ? expandPath(named, context.settings.env) : resolve(context.cwd(), named);
  if (existsSync(`${folder}/.`)) return folder;
  throw new Refusal('invalid', `there is no folder ${folder}`, 'Make it, or name another.');
}

function wholeIds(context: Context, ids: string[] = []): string[] | undefined {
  if (ids.length > MOST_AFTER) {
    throw new Refusal('too_large', `a run can wait for at most ${MOST_AFTER} others`, 'Gather them in two steps.');
  }
  return ids.length > 0 ? [...new Set(ids.map((id) => readSubagent(context, id).id))] : undefined;
}

export async function spawnSubagent(context: Context, spawn: Spawn): Promise<Run> {
  const { chat } = spawn;
  if (spawn.send && !chat && !spawn.routineId)
    throw new Refusal('usage', 'there is no chat to send the result to', 'Attach it to one.');
  const task = admitTask(context, spawn.task);
  // The chat's name is part of the prompt, so it passes the gate too.
  if (chat && context.settings.subagents.security) screenText(context, `${chat.channel} / ${chat.chatId}`);
  const id = randomId();
  const agent = await agentFor(context, chat, spawn);
  if (spawn.routineId) await requireDailyRoom(context.settings, agent, context.now(), 'skipped');
  if (spawn.budget !== undefined) await requirePrices(context.settings, agent, 'a budget');
  // A routine has no caller whose folder it could use.
  const routinesFolder = spawn.routineId && (agent.cwd ?? context.settings.paths.home);
  const cwd = workFolder(context, spawn.cwd ?? routinesFolder);
  const after = wholeIds(context, spawn.after);
  const isolation =
    (spawn.isolate ?? agent.isolate)
      ? { top: await (await import('./isolation/repository.ts')).repositoryTop(context.settings, cwd, spawn.within) }
      : undefined;
  return admitAttempt(context, { id, number: 1, agent, after }, spawn, async (attempt) => {
    const now = context.now();
    const run: Run = {
      id,
      task,
      session_channel: chat?.channel ?? '',
      session_chat_id: chat?.chatId ?? '',
      created: now,
      when: localStamp(now),
      updated: now,
      cwd,
      agent,
      isolation,
      after,
      routine_id: spawn.routineId,
      request_id: spawn.requestId,
      budget: spawn.budget,
      send: spawn.send || undefined,
      attempt,
      ...QUEUED,
    };
    await createRun(context.settings.paths.subagents, run);
    return run;
  });
}
