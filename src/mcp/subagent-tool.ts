import { Refusal } from '../base/refusal.ts';
import { cancelSubagent } from '../runs/cancel-subagent.ts';
import { deleteSubagent } from '../runs/delete-subagent.ts';
import { followSubagent, readEvents } from '../runs/follow-subagent.ts';
import { listSubagents, subagentSummary } from '../runs/list-subagents.ts';
import { mendRuns } from '../runs/mend-runs.ts';
import { readMendedSubagent, resultReport } from '../runs/read-subagent.ts';
import { resumeSubagent } from '../runs/resume-subagent.ts';
import { isActive, pendingApproval, type Run, runRow } from '../runs/run.ts';
import type { LoggedEvent } from '../runs/run-events.ts';
import { spawnSubagent } from '../runs/spawn-subagent.ts';
import { extendSubagent, sendToSubagent } from '../runs/steer-subagent.ts';
import {
  type ArgsOf,
  chatFrom,
  cutNote,
  damageNote,
  flagField,
  type Handler,
  idField,
  limitOf,
  type McpCall,
  type McpTool,
  numberField,
  textField,
} from './tool.ts';

/** Under the minute after which most clients give up on a call. */
const WAIT_SECONDS = 50;

const fields = {
  agent_id: idField('The sub-agent, or the start of its id'),
  id: idField('The same as agent_id'),
  task: textField('spawn: what to do'),
  message: textField('send: words for a live run. continue: what an ended run should do next'),
  sync: flagField('spawn, continue: wait for the result'),
  session_channel: textField("spawn: give it this chat's context, and deliver the result there"),
  session_chat_id: idField('spawn: the chat within that channel'),
  seconds: numberField(`extend: the extra time. wait: how long to wait (default ${WAIT_SECONDS})`),
  limit: numberField('list: runs (default 20, at most 100). logs: the last events (default 100, at most 1000)'),
};

type Call = McpCall<ArgsOf<typeof fields>>;

function lookUp({ context, args, need }: Call): Promise<Run> {
  const id = need(args.id && !args.agent_id ? 'id' : 'agent_id');
  return readMendedSubagent(context, id).catch((error) => {
    const unknown = error instanceof Refusal && error.code === 'not_found';
    throw unknown ? new Refusal('not_found', `unknown sub-agent: ${id}`) : error;
  });
}

/** Words or time for a run that needs no approval would put its grants in the client's hands. */
async function lookUpUngranted(call: Call): Promise<Run> {
  const run = await lookUp(call);
  if (!isActive(run) || !run.allow?.length) return run;
  throw new Refusal(
    'blocked',
    `sub-agent ${run.id} holds grants (${run.allow.join(', ')}), so it cannot be steered over MCP`,
    'A person can, with `arka subagent` or the dashboard.',
  );
}

/** Gives up when the run needs a person, since the client may be the only one who can tell them. */
async function waitFor({ context, abandoned, stepAside, note }: Call, id: string, seconds: number): Promise<Run> {
  stepAside();
  const end = context.now() + seconds;
  const enough = { aborted: false };
  const onLook = (run: Run): void => {
    enough.aborted = abandoned() || context.now() >= end || pendingApproval(run) !== undefined;
  };
  const run = await followSubagent(context, id, { onLook, signal: enough });
  const approval = pendingApproval(run);
  note(approval && `It wants to ${approval.summary}. A person must answer: arka subagent approve ${id} (or deny)`);
  return run;
}

function started(call: Call, run: Run): Run | Promise<Run> {
  const sync = call.args.sync ?? call.context.settings.subagents.sync;
  return sync ? waitFor(call, run.id, Number.POSITIVE_INFINITY) : run;
}

const actions: Record<string, Handler<Call['args']>> = {
  async list({ context, args, note }): Promise<unknown> {
    await mendRuns(context);
    const { items, damaged } = listSubagents(context, limitOf(args.limit, 20, 100));
    note(damageNote(damaged));
    return items.map(runRow);
  },
  async spawn(call): Promise<Run> {
    const { session_channel: channel, session_chat_id: chatId } = call.args;
    const chat = channel || chatId ? chatFrom(channel, chatId) : undefined;
    return started(call, await spawnSubagent(call.context, { task: call.need('task'), chat }));
  },
  async status(call): Promise<unknown> {
    if (call.args.agent_id || call.args.id) return lookUp(call);
    await mendRuns(call.context);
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
  async continue(call): Promise<Run> {
    const { id } = await lookUp(call);
    return started(call, await resumeSubagent(call.context, id, { message: call.args.message || undefined }));
  },
  async send(call): Promise<string> {
    const { id } = await sendToSubagent(call.context, (await lookUpUngranted(call)).id, call.need('message'));
    return `Sent to ${id}`;
  },
  extend: async (call) => extendSubagent(call.context, (await lookUpUngranted(call)).id, call.args.seconds),
  cancel: async (call) => cancelSubagent(call.context, (await lookUp(call)).id),
  delete: async (call) => `Deleted sub-agent ${await deleteSubagent(call.context, (await lookUp(call)).id)}`,
};

export const subagentTool: McpTool = {
  name: 'arka_subagent',
  description:
    'Background sub-agents, which go on after this connection ends. resume gives the whole result, and continue ' +
    'starts an ended run again. Only a person can approve a shell command or a file change.',
  fields,
  actions,
};
