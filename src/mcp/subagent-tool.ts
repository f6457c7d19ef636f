import { parseBudget } from '../agents/usage/money.ts';
import { isRefusal, Refusal } from '../base/refusal.ts';
import { splitList } from '../base/text.ts';
import type { AttemptOptions } from '../runs/admit-attempt.ts';
import { cancelSubagent } from '../runs/cancel-subagent.ts';
import { deleteSubagent } from '../runs/delete-subagent.ts';
import { readSettledSubagent } from '../runs/ending/settle-run.ts';
import { followSubagent, readEvents } from '../runs/follow-subagent.ts';
import { redoRun } from '../runs/isolation/redo-run.ts';
import { listSubagents, subagentSummary } from '../runs/list-subagents.ts';
import { runReport, runRows } from '../runs/queue/queue-standing.ts';
import { resultReport } from '../runs/read-subagent.ts';
import type { LoggedEvent } from '../runs/record/run-events.ts';
import { resumeSubagent } from '../runs/resume-subagent.ts';
import { isActive, isAtBudget, pendingApproval, type Run } from '../runs/run.ts';
import { spawnSubagent } from '../runs/spawn-subagent.ts';
import { extendSubagent, releaseSubagent, sendToSubagent } from '../runs/steer-subagent.ts';
import { noteStarted, permittedFolder, refuseIfOthersWork, refuseIfPrivileged } from './run-guards.ts';
import {
  type ArgsOf,
  chatFrom,
  cutNote,
  damageNote,
  flagField,
  type Handler,
  idField,
  limitOf,
  listField,
  type McpCall,
  type McpTool,
  numberField,
  textField,
} from './tool.ts';

/** Under the minute after which most clients give up on a call. */
const WAIT_SECONDS = 50;
const DIFF_CHARS = 100_000;

const fields = {
  agent_id: idField('The sub-agent, or the start of its id'),
  id: idField('The same as agent_id'),
  task: textField('spawn: what to do'),
  message: textField('send: words for a live run. continue: what an ended run should do next'),
  sync: flagField(`spawn, continue: wait up to ${WAIT_SECONDS} s for the result`),
  queue: flagField('spawn, continue: wait for a slot when none is free'),
  timeout: numberField('spawn, continue: the seconds that it may work'),
  budget: numberField('spawn: the US dollars that it may spend'),
  after: listField('spawn: start when these runs are done, with their results'),
  cwd: textField("spawn: a folder inside this server's to work in"),
  isolate: flagField('spawn: work in a copy of the repository, with no approvals'),
  session_channel: textField("spawn: give it this chat's context, and post the result there"),
  session_chat_id: idField('spawn: the chat within that channel'),
  seconds: numberField(`extend: the extra time. wait: how long to wait (default ${WAIT_SECONDS})`),
  limit: numberField('list: runs (default 20, at most 100). logs: the last events (default 100, at most 1000)'),
};

type Call = McpCall<ArgsOf<typeof fields>>;

function lookUp({ context, args, need }: Call): Promise<Run> {
  const id = need(args.id && !args.agent_id ? 'id' : 'agent_id');
  return readSettledSubagent(context, id).catch((error) => {
    throw isRefusal(error, 'not_found') ? new Refusal('not_found', `unknown sub-agent: ${id}`) : error;
  });
}

async function lookUpToSteer(call: Call): Promise<Run> {
  const run = await lookUp(call);
  refuseIfPrivileged(call.context, run);
  return run;
}

function attemptOptions({ args, note }: Call): AttemptOptions {
  return { asker: 'program', queue: args.queue, timeout: args.timeout, onNote: note };
}

const report = ({ context }: Call, run: Run): unknown => runReport(context, run);

/** What a run that will not go on by itself is waiting for. */
function blockedNote(run: Run): string | undefined {
  const { id, held } = run;
  const approval = pendingApproval(run);
  if (approval) return `It wants to ${approval.summary}. A person must answer: arka subagent approve ${id} (or deny)`;
  if (isAtBudget(run)) return `It has spent its budget. A person can give it more: arka subagent budget ${id} DOLLARS`;
  return held && `It is held: ${held}. Mend that, or release or cancel this one.`;
}

/** Returns early when the run needs a person, since the client may be the only one who can tell them. */
async function waitFor({ context, abandoned, stepAside, note }: Call, id: string, seconds: number): Promise<Run> {
  stepAside();
  const end = context.now() + seconds;
  const signal = { aborted: false };
  const onLook = (run: Run): void => {
    signal.aborted = abandoned() || context.now() >= end || Boolean(blockedNote(run));
  };
  const run = await followSubagent(context, id, { onLook, signal });
  note(blockedNote(run) || (isActive(run) && `It has not ended yet. Call wait with agent_id ${id}.`));
  return run;
}

async function reportStart(call: Call, run: Run): Promise<unknown> {
  noteStarted(run);
  const sync = call.args.sync ?? call.context.settings.subagents.sync;
  return report(call, sync ? await waitFor(call, run.id, WAIT_SECONDS) : run);
}

const actions: Record<string, Handler<Call['args']>> = {
  async list({ context, args, note }): Promise<unknown> {
    const { items, damaged } = listSubagents(context, limitOf(args.limit, 20, 100));
    note(damageNote(damaged));
    return runRows(context, items);
  },
  async spawn(call): Promise<unknown> {
    const { session_channel: channel, session_chat_id: chatId } = call.args;
    const chat = channel || chatId ? chatFrom(channel, chatId) : undefined;
    const after = [call.args.after ?? []].flat().flatMap(splitList);
    const spawn = {
      ...attemptOptions(call),
      task: call.need('task'),
      chat,
      after,
      cwd: call.args.cwd ? permittedFolder(call.context, call.args.cwd) : undefined,
      budget: call.args.budget === undefined ? undefined : parseBudget(String(call.args.budget)),
      // A client cannot turn off what the agent's file asks for.
      isolate: call.args.isolate || undefined,
      within: call.context.cwd(),
    };
    return reportStart(call, await spawnSubagent(call.context, spawn));
  },
  async status(call): Promise<unknown> {
    if (call.args.agent_id || call.args.id) return report(call, await lookUp(call));
    return subagentSummary(call.context);
  },
  resume: async (call) => resultReport(call.context, await lookUp(call)),
  async wait(call): Promise<unknown> {
    const { id } = await lookUp(call);
    return resultReport(call.context, await waitFor(call, id, call.args.seconds ?? WAIT_SECONDS));
  },
  async logs(call): Promise<LoggedEvent[]> {
    const limit = limitOf(call.args.limit, 100, 1000);
    const last: LoggedEvent[] = [];
    let total = 0;
    for (const event of readEvents(call.context, await lookUp(call))) {
      total++;
      if (last.push(event) > limit) last.shift();
    }
    call.note(cutNote(last.length, total));
    return last;
  },
  async continue(call): Promise<unknown> {
    const { id } = await lookUpToSteer(call);
    const resume = { ...attemptOptions(call), message: call.args.message || undefined };
    return reportStart(call, await resumeSubagent(call.context, id, resume));
  },
  async diff(call): Promise<unknown> {
    const { readChanges } = await import('../runs/isolation/changes.ts');
    const { run, files, leftOut } = await readChanges(call.context, (await lookUp(call)).id);
    let room = DIFF_CHARS;
    const fitting = files.map((file) => {
      if (file.diff.length > room) return { ...file, diff: undefined };
      room -= file.diff.length;
      return file;
    });
    call.note(
      fitting.some(({ diff }) => diff === undefined) && `Some diffs are too long. See: subagent diff ${run.id}`,
    );
    return { id: run.id, review: run.changes?.review, files: fitting, left_out: leftOut };
  },
  async redo(call): Promise<unknown> {
    const resume = { ...attemptOptions(call), message: call.args.message };
    return reportStart(call, await redoRun(call.context, (await lookUpToSteer(call)).id, resume));
  },
  async send(call): Promise<string> {
    const { id } = await sendToSubagent(call.context, (await lookUpToSteer(call)).id, call.need('message'));
    return `Sent to ${id}`;
  },
  extend: async (call) =>
    report(call, await extendSubagent(call.context, (await lookUpToSteer(call)).id, call.args.seconds)),
  release: async (call) => report(call, await releaseSubagent(call.context, (await lookUpToSteer(call)).id)),
  cancel: async (call) => report(call, await cancelSubagent(call.context, (await lookUp(call)).id)),
  async delete(call): Promise<string> {
    const run = await lookUp(call);
    refuseIfOthersWork(run);
    return `Deleted sub-agent ${await deleteSubagent(call.context, run.id)}`;
  },
};

export const subagentTool: McpTool = {
  name: 'arka_subagent',
  description:
    'Background sub-agents, which outlive this connection. resume gives the whole result, continue restarts an ended ' +
    'run, release starts a held one, and redo repeats an isolated one on the latest files. Only a person can approve ' +
    'a step or apply changes.',
  reads: ['list', 'status', 'resume', 'wait', 'logs', 'diff'],
  fields,
  actions,
};
