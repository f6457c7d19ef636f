import { findStrandedCache } from '../../app/doctor/stranded-cache.ts';
import { Refusal } from '../../base/refusal.ts';
import { firstChars, oneLine } from '../../base/text.ts';
import { parseDuration } from '../../base/time.ts';
import { chatOf } from '../../chats/chat.ts';
import type { AttemptOptions } from '../../runs/admit-attempt.ts';
import { readEvents } from '../../runs/follow-subagent.ts';
import { listSubagents, subagentSummary } from '../../runs/list-subagents.ts';
import { queueStandings, runReport } from '../../runs/queue/queue-standing.ts';
import { readSettledSubagent } from '../../runs/read-settled.ts';
import { readResult, resultReport } from '../../runs/read-subagent.ts';
import { isActive, pendingApproval, type Run, runRow, shownState } from '../../runs/run.ts';
import type { LoggedEvent } from '../../runs/run-events.ts';
import { AGENT_OPTIONS, agentNamesIn } from '../agent-options.ts';
import { ALLOW_OPTION, grantsIn, requestLines } from '../approval-prompt.ts';
import type { Call } from '../call.ts';
import { type Exit, type Group, JSON_OPTION, LIST_OPTIONS } from '../command.ts';
import { EventPrinter } from '../event-printer.ts';
import { textOrStdin } from '../input.ts';
import { print, printJson, stdout, warn, warnDamaged, warnIfCut } from '../output.ts';
import { approvalHint, queueNote, whyStill } from '../run-words.ts';
import { STEERING_COMMANDS } from './subagent-steering.ts';

const START_OPTIONS = {
  sync: { help: 'Wait, and print the result (also SUBAGENT_SYNC=1)' },
  queue: { help: 'Wait for a slot when SUBAGENT_MAX are at work, instead of being refused' },
  timeout: { value: 'TIME', help: 'How long it may work, such as 30m (default SUBAGENT_TIMEOUT)' },
  ...AGENT_OPTIONS,
  mcp: { value: 'SERVER,SERVER', help: 'Give it the tools of these servers in mcp.json' },
  ...ALLOW_OPTION,
  ...JSON_OPTION,
};

function attemptOptions(call: Call): AttemptOptions {
  const time = call.option('timeout');
  const timeout = time === undefined ? undefined : parseDuration(time, 's');
  const tools = { allow: grantsIn(call), mcp: listIn(call, 'mcp') };
  return { asker: 'person', chosen: agentNamesIn(call), ...tools, queue: call.has('queue'), timeout, onNote: warn };
}

/** The words of an option that takes several, with commas between them or by being repeated. */
function listIn(call: Call, name: string): string[] {
  return call.options(name).flatMap((list) => {
    const words = list.split(/[\s,]+/).filter(Boolean);
    if (words.length === 0) throw new Refusal('usage', `--${name} needs a value`);
    return words;
  });
}

/** An ordinary failure is headed `failed`, as in Python Arka. */
const heading = (run: Run): string => `Sub-agent ${run.id} [${run.outcome === 'error' ? run.status : shownState(run)}]`;

function warnIfFailed(run: Run): void {
  warn(run.error && `Sub-agent ${run.id} failed: ${run.error}`);
}

function lookUp(call: Call): Promise<Run> {
  return readSettledSubagent(call.context, call.arg('ID'));
}

async function attend(call: Call, id: string, onEvents?: (events: LoggedEvent[]) => void): Promise<Run> {
  const { attendRun } = await import('../attend-run.ts');
  return attendRun(call.context, id, { onEvents, signal: stdout.closed });
}

async function reportStart(call: Call, started: Run): Promise<number> {
  const run = call.has('sync') || call.context.settings.subagents.sync ? await attend(call, started.id) : started;
  if (call.has('json')) printJson(runReport(call.context, run));
  else print(heading(run), readResult(call.context, run) || undefined);
  warn(queueNote(call.context, run));
  warnIfFailed(run);
  return run.status === 'failed' ? 1 : 0;
}

function printReport(call: Call, run: Run): void {
  const result = readResult(call.context, run);
  const approval = pendingApproval(run);
  print(
    heading(run),
    `Task: ${run.task}`,
    approval && [`Wants to ${approval.summary}:`, ...requestLines(approval)],
    run.error && `Cause: ${run.error}`,
    result !== '' && ['Result:', result],
  );
  warn(Boolean(run.attempt.log_start) && `Earlier results are in: subagent logs ${run.id}`);
  warn(run.earlier_result && `Its first result is earlier_result in: subagent status ${run.id}`);
  warn(run.attempt.inbox && !isActive(run) && 'It ended before reading your message, and will not get it.');
  warn(approval && approvalHint(run.id, approval), queueNote(call.context, run));
}

export const subagent: Group = {
  fallback: 'list',
  commands: [
    {
      name: 'spawn',
      aliases: ['background', 'bg'],
      summary: 'Start a task in a process of its own; - as the task reads it from stdin',
      args: ['TASK...'],
      options: {
        'session-channel': { value: 'CHANNEL', help: "Give it this chat's context, and post the result there" },
        'session-chat-id': { value: 'CHAT_ID', help: 'The chat within that channel' },
        send: { help: "Also queue the result for that chat's bridge" },
        cwd: { value: 'FOLDER', help: 'Work there, instead of in the current folder' },
        after: { value: 'ID,ID', help: 'Start when those runs are done, and get their results' },
        ...START_OPTIONS,
      },
      examples: [
        `subagent spawn "Summarize today's git log"`,
        'subagent spawn "Check the staging logs" --session-channel telegram --session-chat-id -100123',
        'subagent spawn "Fix the flaky test" --allow "write,shell:npm test" --sync',
        'subagent spawn "Review what they found" --after 3f9a1c,77b2e0',
      ],
      refusalPrefix: 'Spawn blocked: ',
      async run(call): Promise<Exit> {
        const { spawnSubagent } = await import('../../runs/spawn-subagent.ts');
        const [channel, chatId] = [call.option('session-channel'), call.option('session-chat-id')];
        const chat = channel || chatId ? chatOf(channel, chatId) : undefined;
        const where = { chat, send: call.has('send'), cwd: call.option('cwd'), after: listIn(call, 'after') };
        const spawn = { ...attemptOptions(call), ...where, task: await textOrStdin(call.arg('TASK')) };
        return reportStart(call, await spawnSubagent(call.context, spawn));
      },
    },
    {
      name: 'list',
      aliases: ['ls'],
      summary: 'List the 20 newest sub-agents',
      options: LIST_OPTIONS,
      examples: ['subagent list'],
      async run(call): Promise<Exit> {
        const { items, total, damaged } = listSubagents(call.context, call.limit(20));
        const inQueue = queueStandings(call.context);
        const lines = (run: Run): string[] => {
          const why = whyStill(run, inQueue(run));
          const head = `[${shownState(run)}] ${run.id}  ${run.when}${why ? `  (${why})` : ''}`;
          return [head, `  ${firstChars(oneLine(run.task), 120)}`];
        };
        if (call.has('json')) printJson(items.map((run) => ({ ...runRow(run), ...inQueue(run) })));
        else print(items.length === 0 && 'No sub-agents.', items.flatMap(lines));
        warnDamaged(damaged);
        warnIfCut(items.length, total - damaged.length);
        const stranded = findStrandedCache(call.context);
        warn(stranded && `${stranded} holds data that is not listed. Merge it with \`arka doctor --merge-cache\`.`);
      },
    },
    {
      name: 'resume',
      aliases: ['show'],
      summary: "Print a run's whole result, or carry on from it with a message or --continue",
      args: ['ID', '[MESSAGE...]'],
      options: {
        continue: { help: 'Pick up a timed-out, cancelled or lost run from its partial work' },
        ...START_OPTIONS,
      },
      examples: [
        'subagent resume 3f9a1c',
        'subagent resume 3f9a1c "Now make it shorter"',
        'subagent resume 3f9a1c --continue',
      ],
      async run(call): Promise<Exit> {
        const typed = call.optionalArg('MESSAGE');
        if (typed === undefined && !call.has('continue')) {
          const stray = ['allow', 'queue', 'timeout', 'agent', 'model', 'mcp'].find((name) => call.has(name));
          if (stray) throw new Refusal('usage', `--${stray} goes with a message or --continue`);
          const run = await lookUp(call);
          return call.has('json') ? printJson(resultReport(call.context, run)) : printReport(call, run);
        }
        const { resumeSubagent } = await import('../../runs/resume-subagent.ts');
        const resume = { ...attemptOptions(call), message: typed === undefined ? undefined : await textOrStdin(typed) };
        return reportStart(call, await resumeSubagent(call.context, call.arg('ID'), resume));
      },
    },
    {
      name: 'status',
      summary: "Show the counts, or one run's record as JSON",
      args: ['[ID]'],
      options: JSON_OPTION,
      examples: ['subagent status', 'subagent status 3f9a1c'],
      async run(call): Promise<Exit> {
        if (call.words.length > 0) return printJson(runReport(call.context, await lookUp(call)));
        const listing = listSubagents(call.context);
        const summary = subagentSummary(call.context, listing);
        warnDamaged(listing.damaged);
        if (call.has('json')) return printJson(summary);
        const counts = (tally: Record<string, number>): string =>
          Object.entries(tally)
            .map(([word, count]) => `${word}=${count}`)
            .sort()
            .join(', ');
        print(
          `Sub-agents: ${summary.enabled ? 'on' : 'off'}`,
          `  Root: ${summary.root}`,
          `  Running: ${summary.running} / ${summary.max_concurrent}`,
          summary.queued !== undefined && `  Queued: ${summary.queued}`,
          `  Stored: ${summary.total}`,
          listing.items.length > 0 && `  Status: ${counts(summary.by_status)}`,
          summary.by_outcome && `  Failures: ${counts(summary.by_outcome)}`,
        );
      },
    },
    {
      name: 'logs',
      aliases: ['log'],
      summary: "Print a run's steps and output",
      args: ['ID'],
      options: {
        follow: { short: 'f', help: 'Keep printing until the run ends' },
        json: { help: 'Print one JSON event on each line' },
      },
      examples: ['subagent logs 3f9a1c -f'],
      async run(call): Promise<Exit> {
        const run = await lookUp(call);
        const printer = new EventPrinter(stdout);
        let printed = false;
        const show = (events: Iterable<LoggedEvent>): void => {
          for (const event of events) {
            if (stdout.closed.aborted) return;
            printed = true;
            if (call.has('json')) print(JSON.stringify(event));
            else printer.print(event);
          }
        };
        if (call.has('follow')) await attend(call, run.id, show);
        else show(readEvents(call.context, run));
        printer.endLine();
        warn(
          !printed && `Sub-agent ${run.id} has no log${isActive(run) ? ' yet' : ''}. See: subagent resume ${run.id}`,
        );
      },
    },
    {
      name: 'wait',
      summary: "Wait for a run to end, print its result, and exit with the run's code",
      args: ['ID'],
      options: JSON_OPTION,
      examples: ['subagent wait 3f9a1c > summary.md'],
      async run(call): Promise<Exit> {
        const run = await attend(call, (await lookUp(call)).id);
        if (call.has('json')) printJson(resultReport(call.context, run));
        else print(readResult(call.context, run) || undefined);
        warnIfFailed(run);
        return run.status === 'done' ? 0 : run.exit_code || 1;
      },
    },
    ...STEERING_COMMANDS,
  ],
};
