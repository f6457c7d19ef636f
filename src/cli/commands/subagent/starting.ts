import { costWords, parseBudget } from '../../../agents/usage/money.ts';
import { Refusal } from '../../../base/refusal.ts';
import { splitList } from '../../../base/text.ts';
import { chatOf } from '../../../chats/chat.ts';
import { isRunByAgent } from '../../../gates/person.ts';
import type { AttemptOptions } from '../../../runs/admit-attempt.ts';
import { readSettledSubagent } from '../../../runs/ending/settle-run.ts';
import { runReport } from '../../../runs/queue/queue-standing.ts';
import { readResult, resultReport } from '../../../runs/read-subagent.ts';
import type { LoggedEvent } from '../../../runs/record/run-events.ts';
import { runUsage } from '../../../runs/record/run-usage.ts';
import { isActive, pendingApproval, type Run } from '../../../runs/run.ts';
import { AGENT_OPTIONS, agentNamesIn, timeoutIn } from '../../agent-options.ts';
import { ALLOW_OPTION, grantsIn, requestLines } from '../../approval-prompt.ts';
import type { Call } from '../../call.ts';
import { type Command, type Exit, JSON_OPTION } from '../../command.ts';
import { textOrStdin } from '../../input.ts';
import { print, printJson, warn } from '../../output.ts';
import { approvalHint, budgetNote, heading, queueNote, reviewNote, warnIfFailed } from '../../run-words.ts';

const ATTEMPT_OPTIONS = {
  queue: { help: 'When SUBAGENT_MAX runs are at work, wait for a slot instead of being refused' },
  timeout: { value: 'TIME', help: 'How long it may work, such as 30m (default SUBAGENT_TIMEOUT)' },
  budget: { value: 'DOLLARS', help: 'What it may spend before it waits for more, such as 0.50' },
  ...AGENT_OPTIONS,
  mcp: { value: 'SERVER,SERVER', help: 'Give it the tools of these servers in mcp.json' },
  ...ALLOW_OPTION,
};

const START_OPTIONS = {
  sync: { help: 'Wait, and print the result (also SUBAGENT_SYNC=1)' },
  ...ATTEMPT_OPTIONS,
  ...JSON_OPTION,
};

/** On a resume, `--budget` raises an existing budget, which only a person may do. */
const RESUME_OPTIONS = { ...START_OPTIONS, budget: { ...ATTEMPT_OPTIONS.budget, personOnly: true } };

function attemptOptions(call: Call): AttemptOptions {
  const budget = call.option('budget');
  return {
    timeout: timeoutIn(call),
    budget: budget === undefined ? undefined : parseBudget(budget),
    allow: grantsIn(call),
    mcp: listIn(call, 'mcp'),
    asker: isRunByAgent(call.context.settings.processEnv) ? 'program' : 'person',
    chosen: agentNamesIn(call),
    queue: call.has('queue'),
    onNote: warn,
  };
}

/** The words of an option that takes several, with commas between them or by being repeated. */
function listIn(call: Call, name: string): string[] {
  return call.options(name).flatMap((list) => {
    const words = splitList(list);
    if (words.length === 0) throw new Refusal('usage', `--${name} needs a value`);
    return words;
  });
}

export async function attend(call: Call, id: string, onEvents?: (events: LoggedEvent[]) => void): Promise<Run> {
  const { attendRun } = await import('../../attend-run.ts');
  return attendRun(call.context, id, { onEvents });
}

async function reportStart(call: Call, started: Run): Promise<number> {
  const run = call.has('sync') || call.context.settings.subagents.sync ? await attend(call, started.id) : started;
  if (call.has('json')) printJson(runReport(call.context, run));
  else print(heading(run), readResult(call.context, run) || undefined);
  warn(queueNote(call.context, run), reviewNote(run));
  warnIfFailed(run);
  return run.status === 'failed' ? 1 : 0;
}

function printReport(call: Call, run: Run): void {
  const result = readResult(call.context, run);
  const approval = pendingApproval(run);
  const used = runUsage(call.context, run.id);
  print(
    heading(run),
    `Task: ${run.task}`,
    approval && [`Wants to ${approval.summary}:`, ...requestLines(approval)],
    // A command engine reports no usage, so its output stays exactly as in Python Arka.
    used && used.input + used.cost > 0 && `Estimated cost: ${costWords(used)}`,
    run.error && `Cause: ${run.error}`,
    result !== '' && ['Result:', result],
  );
  warn(Boolean(run.attempt.log_start) && `Earlier results are in: subagent logs ${run.id}`);
  warn(run.earlier_result && `Its first result is earlier_result in: subagent status ${run.id}`);
  warn(run.attempt.inbox && !isActive(run) && 'It ended before reading your message, and will not get it.');
  warn(approval && approvalHint(run.id, approval), budgetNote(run), queueNote(call.context, run), reviewNote(run));
}

export const SPAWN_COMMAND: Command = {
  name: 'spawn',
  aliases: ['background', 'bg'],
  summary: 'Start a task in a process of its own; - as the task reads it from stdin',
  args: ['TASK...'],
  options: {
    'session-channel': { value: 'CHANNEL', help: "Give it this chat's context, and post the result there" },
    'session-chat-id': { value: 'CHAT_ID', help: 'The chat within that channel' },
    send: { help: "Also queue the result for that chat's bridge", personOnly: true },
    cwd: { value: 'FOLDER', help: 'Work there, instead of in the current folder' },
    isolate: { help: 'Work in a copy of the repository; review the changes with diff, then apply or discard' },
    after: { value: 'ID,ID', help: 'Start when those runs are done, and get their results' },
    ...START_OPTIONS,
  },
  examples: [
    `subagent spawn "Summarize today's git log"`,
    'subagent spawn "Check the staging logs" --session-channel telegram --session-chat-id -100123',
    'subagent spawn "Fix the flaky test" --allow "write,shell:npm test" --sync',
    'subagent spawn "Add a retry to the client" --isolate',
    'subagent spawn "Review what they found" --after 3f9a1c,77b2e0',
  ],
  refusalPrefix: 'Spawn blocked: ',
  async run(call): Promise<Exit> {
    const { spawnSubagent } = await import('../../../runs/spawn-subagent.ts');
    const [channel, chatId] = [call.option('session-channel'), call.option('session-chat-id')];
    const run = await spawnSubagent(call.context, {
      chat: channel || chatId ? chatOf(channel, chatId) : undefined,
      after: listIn(call, 'after'),
      ...attemptOptions(call),
      send: call.has('send'),
      cwd: call.option('cwd'),
      // Not false, which would override `isolate` in the agent's file.
      isolate: call.has('isolate') || undefined,
      task: await textOrStdin(call.arg('TASK')),
    });
    return reportStart(call, run);
  },
};

export const RESUME_COMMAND: Command = {
  name: 'resume',
  aliases: ['show'],
  summary: "Print a run's whole result, or carry on from it with a message or --continue",
  args: ['ID', '[MESSAGE...]'],
  options: {
    continue: { help: 'Pick up a timed-out, cancelled or lost run from its partial work' },
    ...RESUME_OPTIONS,
  },
  examples: [
    'subagent resume 3f9a1c',
    'subagent resume 3f9a1c "Now make it shorter"',
    'subagent resume 3f9a1c --continue',
  ],
  async run(call): Promise<Exit> {
    const typed = call.optionalArg('MESSAGE');
    if (typed === undefined && !call.has('continue')) {
      const stray = Object.keys(ATTEMPT_OPTIONS).find((name) => call.has(name));
      if (stray) throw new Refusal('usage', `--${stray} goes with a message or --continue`);
      const run = await readSettledSubagent(call.context, call.arg('ID'));
      return call.has('json') ? printJson(resultReport(call.context, run)) : printReport(call, run);
    }
    const { resumeSubagent } = await import('../../../runs/resume-subagent.ts');
    const resume = { ...attemptOptions(call), message: typed && (await textOrStdin(typed)) };
    return reportStart(call, await resumeSubagent(call.context, call.arg('ID'), resume));
  },
};

export const REDO_COMMAND: Command = {
  name: 'redo',
  summary: 'Have an isolated run redo its work on your latest files, such as after a conflict',
  args: ['ID', '[MESSAGE...]'],
  options: RESUME_OPTIONS,
  examples: ['subagent redo 3f9a1c', 'subagent redo 3f9a1c "Keep my new name for the function" --sync'],
  async run(call): Promise<Exit> {
    const { redoRun } = await import('../../../runs/isolation/redo-run.ts');
    const typed = call.optionalArg('MESSAGE');
    const resume = { ...attemptOptions(call), message: typed && (await textOrStdin(typed)) };
    return reportStart(call, await redoRun(call.context, call.arg('ID'), resume));
  },
};
