import { findStrandedCache } from '../../../app/doctor/stranded-cache.ts';
import { firstChars, oneLine } from '../../../base/text.ts';
import { readSettledSubagent } from '../../../runs/ending/settle-run.ts';
import { readEvents } from '../../../runs/follow-subagent.ts';
import { listSubagents, subagentSummary } from '../../../runs/list-subagents.ts';
import { type QueueStanding, queueStandings, runReport, runRows } from '../../../runs/queue/queue-standing.ts';
import { readResult, resultReport } from '../../../runs/read-subagent.ts';
import type { LoggedEvent } from '../../../runs/record/run-events.ts';
import { changesLabel, isActive, type Run, shownState, unreviewedChanges } from '../../../runs/run.ts';
import type { Call } from '../../call.ts';
import { type Exit, type Group, JSON_OPTION, LIST_OPTIONS } from '../../command.ts';
import { EventPrinter } from '../../event-printer.ts';
import { print, printJson, stdout, warn, warnDamaged, warnIfCut } from '../../output.ts';
import { reviewNote, warnIfFailed, whyWaiting } from '../../run-words.ts';
import { CHANGES_COMMANDS } from './changes.ts';
import { attend, REDO_COMMAND, RESUME_COMMAND, SPAWN_COMMAND } from './starting.ts';
import { STEERING_COMMANDS } from './steering.ts';

const TASK_CHARS = 120;

function lookUp(call: Call): Promise<Run> {
  return readSettledSubagent(call.context, call.arg('ID'));
}

function changesState(run: Run): string | undefined {
  const changes = unreviewedChanges(run);
  if (changes) return `${changesLabel(changes)} to review`;
  return run.changes?.review === 'pending' ? undefined : run.changes?.review;
}

function listLines(run: Run, standing: QueueStanding | undefined): string[] {
  const note = isActive(run) ? whyWaiting(run, standing) : changesState(run);
  return [
    `[${shownState(run)}] ${run.id}  ${run.when}${note ? `  (${note})` : ''}`,
    `  ${firstChars(oneLine(run.task), TASK_CHARS)}`,
  ];
}

function countsLine(counts: Record<string, number>): string {
  const pairs = Object.entries(counts).map(([word, count]) => `${word}=${count}`);
  return pairs.sort().join(', ');
}

export const subagent: Group = {
  fallback: 'list',
  commands: [
    SPAWN_COMMAND,
    {
      name: 'list',
      aliases: ['ls'],
      summary: 'List the 20 newest sub-agents',
      options: LIST_OPTIONS,
      examples: ['subagent list'],
      async run(call): Promise<Exit> {
        const { items, total, damaged } = listSubagents(call.context, call.limit(20));
        const standingOf = queueStandings(call.context);
        if (call.has('json')) printJson(runRows(call.context, items));
        else if (items.length === 0) print('No sub-agents.');
        else print(items.flatMap((run) => listLines(run, standingOf(run))));
        warnDamaged(damaged);
        warnIfCut(items.length, total - damaged.length);
        const stranded = findStrandedCache(call.context);
        warn(stranded && `${stranded} holds data that is not listed. Merge it with \`arka doctor --merge-cache\`.`);
      },
    },
    RESUME_COMMAND,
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
        print(
          `Sub-agents: ${summary.enabled ? 'on' : 'off'}`,
          `  Root: ${summary.root}`,
          `  Running: ${summary.running} / ${summary.max_concurrent}`,
          summary.queued !== undefined && `  Queued: ${summary.queued}`,
          `  Stored: ${summary.total}`,
          listing.items.length > 0 && `  Status: ${countsLine(summary.by_status)}`,
          summary.by_outcome && `  Failures: ${countsLine(summary.by_outcome)}`,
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
        warn(reviewNote(run));
        return run.status === 'done' ? 0 : run.exit_code || 1;
      },
    },
    ...CHANGES_COMMANDS,
    REDO_COMMAND,
    ...STEERING_COMMANDS,
  ],
};
