import { Refusal } from '../../base/refusal.ts';
import { plural } from '../../base/text.ts';
import { localStamp, roughSpan } from '../../base/time.ts';
import { addRoutine, removeRoutine, setRoutineEnabled } from '../../routines/change-routines.ts';
import { listRoutines, readRoutine, viewRoutine } from '../../routines/list-routines.ts';
import { type RoutineView, routineLine } from '../../routines/routine.ts';
import { bridgeNote, grantsNote } from '../../routines/routine-options.ts';
import { type RoutineResult, routineResults } from '../../routines/routine-results.ts';
import { splitSchedule } from '../../routines/schedule/split-schedule.ts';
import { AGENT_OPTIONS, agentNamesIn } from '../agent-options.ts';
import { ALLOW_OPTION, grantsIn } from '../approval-prompt.ts';
import type { Call } from '../call.ts';
import { type Command, type Exit, type Group, JSON_OPTION } from '../command.ts';
import { textOrStdin } from '../input.ts';
import { print, printJson, stderr, warn, warnDamaged } from '../output.ts';
import { RUNNING_COMMANDS, START_HINT } from './routines-running.ts';

const minuteOf = (ts: number): string => localStamp(ts, ' ').slice(0, -':00'.length);

function whenLine(call: Call, nextRun: number): string {
  const wait = nextRun - call.context.now();
  // To the nearest minute, so that "every 15m" does not begin with "in 14m".
  return `${minuteOf(nextRun)} (in ${roughSpan(wait < 60 ? wait : wait + 30)})`;
}

function routineRow({ routine, nextRun, runner, problem, last, missed }: RoutineView): Record<string, unknown> {
  const lastRun = last && { ts: last.ts, outcome: last.outcome, detail: last.detail, run_id: last.runId };
  return { ...routine, next_run: nextRun ?? null, runner, problem, last: lastRun, missed };
}

function warnIfIdle({ routine, problem, runner }: RoutineView): void {
  if (!routine.enabled || runner !== 'nobody') return;
  warn(problem ? `It cannot run yet: ${problem}.` : `Nothing would run it: the scheduler is off. ${START_HINT}`);
}

function detailLine(call: Call, { routine, nextRun, runner, last, missed }: RoutineView): string | undefined {
  const facts = [
    nextRun !== undefined && `next ${whenLine(call, nextRun)}`,
    runner === 'python-timer' && `run by Python Arka's own timer${routine.enabled ? '' : ', although it is off here'}`,
    last && `last ${minuteOf(last.ts)} ${last.outcome}${last.detail ? ` (${last.detail})` : ''}`,
    missed && `missed ${plural(missed.count, 'slot')} up to ${minuteOf(missed.ts)}`,
  ].filter(Boolean);
  return facts.length > 0 ? `     ${facts.join('; ')}` : undefined;
}

function resultLines({ ts, outcome, detail, runId, text }: RoutineResult): string[] {
  const heading = [minuteOf(ts), outcome, runId && `sub-agent ${runId}`, detail].filter(Boolean).join('  ');
  return [heading, ...(text?.split('\n') ?? []).map((line) => `  ${line}`)];
}

function showRoutine(call: Call): Exit {
  const view = viewRoutine(call.context, readRoutine(call.context, call.arg('ID')));
  const results = routineResults(call.context, call.arg('ID'));
  if (call.has('json')) {
    return printJson({
      ...routineRow(view),
      results: results.map(({ runId, ...rest }) => ({ ...rest, run_id: runId })),
    });
  }
  const { routine } = view;
  print(
    `[${routine.enabled ? 'on' : 'off'}] ${routineLine(routine, '  ')}`,
    detailLine(call, view),
    routine.cwd ? `     works in ${routine.cwd}` : undefined,
    routine.isolate === true && '     isolated',
    (routine.agent ?? routine.model)
      ? `     done by ${[routine.agent, routine.model].filter(Boolean).join(', ')}`
      : undefined,
    routine.allow ? `     allowed: ${[routine.allow].flat().join(', ')}` : undefined,
    results.length === 0 ? 'It has not run yet.' : results.flatMap(resultLines),
  );
  warnIfIdle(view);
}

function switchCommand(name: 'enable' | 'disable', summary: string): Command {
  const enabled = name === 'enable';
  return {
    name,
    summary,
    args: ['ID'],
    examples: [`arka routines ${name} disk`],
    async run(call): Promise<Exit> {
      const view = await setRoutineEnabled(call.context, call.arg('ID'), enabled);
      print(`${enabled ? 'Enabled' : 'Disabled'} routine ${view.routine.id}.`);
      warn(view.warning);
      warnIfIdle(view);
    },
  };
}

export const routines: Group = {
  fallback: 'list',
  commands: [
    {
      name: 'add',
      summary: 'Give a task to a sub-agent on a schedule, or once; - as the task reads it from stdin',
      args: ['SCHEDULE', 'TASK...'],
      options: {
        name: { value: 'ID', help: 'Its id. A routine that has this id is replaced' },
        command: { help: 'TASK is a fish command line, not a task for the agent' },
        to: { value: 'CHANNEL:CHAT_ID', help: 'Send each result to this chat, unless it is a silence token' },
        cwd: { value: 'FOLDER', help: 'Work in this folder, not in your home folder' },
        isolate: { help: 'Work in a copy of the repository in --cwd, and leave the changes for review' },
        ...AGENT_OPTIONS,
        ...ALLOW_OPTION,
        tz: { value: 'ZONE', help: 'The time zone of its schedule, such as Asia/Tokyo' },
        install: { help: "Python Arka's option. Here `routines serve` runs every routine" },
        ...JSON_OPTION,
      },
      examples: [
        'arka routines add "weekdays 08:00" --to telegram:987654321 "Summarize unread mail"',
        'arka routines add "every 15m" --name disk --command "df -h /"',
        'arka routines add "tomorrow 9am" --cwd . --allow "shell:npm test" "Say which tests fail"',
      ],
      async run(call): Promise<Exit> {
        const { schedule, task } = await splitSchedule(call.words, call.context.now());
        const added = await addRoutine(call.context, {
          schedule,
          task: await textOrStdin(task),
          name: call.option('name'),
          command: call.has('command'),
          cwd: call.option('cwd'),
          ...agentNamesIn(call),
          allow: grantsIn(call),
          isolate: call.has('isolate'),
          tz: call.option('tz'),
          to: call.option('to'),
        });
        if (call.has('json')) printJson(routineRow(added));
        else {
          print(`Routine ${routineLine(added.routine, ': ')}`);
          const { nextRun, runner } = added;
          print(nextRun !== undefined && runner !== 'python-timer' && `Next run: ${whenLine(call, nextRun)}`);
        }
        warnIfIdle(added);
        warn(
          added.replaced && `It replaces ${routineLine(added.replaced, ': ')}`,
          added.warning,
          bridgeNote(call.context, added.routine),
          await grantsNote(call.context, added.routine),
          call.has('install') && 'No timer was installed: `arka routines serve` runs every enabled routine.',
        );
      },
    },
    {
      name: 'list',
      aliases: ['ls', 'status'],
      summary: 'List routines; on a terminal, with next run, last outcome and misses',
      options: JSON_OPTION,
      examples: ['arka routines list', 'arka routines list --json'],
      run(call): Exit {
        const { routines: views, damage } = listRoutines(call.context);
        if (call.has('json')) printJson(views.map(routineRow));
        else if (views.length === 0 && !damage)
          print('No routines. Add one: arka routines add 9am "Summarize my inbox"');
        for (const view of call.has('json') ? [] : views) {
          print(`[${view.routine.enabled ? 'on' : 'off'}] ${routineLine(view.routine, '  ')}`);
          if (stderr.isTerminal) warn(detailLine(call, view));
        }
        warnDamaged([damage]);
        const enabled = views.filter(({ routine }) => routine.enabled);
        warn(enabled.map(({ routine, problem }) => problem && `Routine ${routine.id} cannot run: ${problem}.`));
        const idle = enabled.filter(({ runner, problem }) => runner === 'nobody' && !problem).length;
        warn(idle > 0 && `Nothing would run ${plural(idle, 'enabled routine')}: the scheduler is off. ${START_HINT}`);
      },
    },
    {
      name: 'show',
      summary: 'Show a routine and its last results',
      args: ['ID'],
      options: JSON_OPTION,
      examples: ['arka routines show disk'],
      run: showRoutine,
    },
    switchCommand('enable', 'Turn a routine on; slots from while it was off are not caught up'),
    switchCommand('disable', 'Turn a routine off, and keep it'),
    {
      name: 'remove',
      aliases: ['rm', 'delete'],
      summary: 'Remove a routine',
      args: ['ID'],
      examples: ['arka routines remove disk'],
      async run(call): Promise<Exit> {
        try {
          const { warning } = await removeRoutine(call.context, call.arg('ID'));
          print(`Removed routine ${call.arg('ID')}.`);
          warn(warning);
        } catch (error) {
          // As in Python Arka, removing what is not there is no failure.
          if (!(error instanceof Refusal && error.code === 'not_found')) throw error;
          print(error.message);
        }
      },
    },
    ...RUNNING_COMMANDS,
  ],
};
