import { isRefusal } from '../../../base/refusal.ts';
import { plural } from '../../../base/text.ts';
import { isRunByAgent } from '../../../gates/person.ts';
import { addRoutine, removeRoutine, setRoutineEnabled } from '../../../routines/change-routines.ts';
import { listRoutines, readRoutine, viewRoutine } from '../../../routines/list-routines.ts';
import { type RoutineView, routineLine } from '../../../routines/routine.ts';
import { bridgeNote, grantsNote } from '../../../routines/routine-options.ts';
import { splitSchedule } from '../../../routines/schedule/split-schedule.ts';
import { routineResults } from '../../../routines/state/past-runs.ts';
import { AGENT_OPTIONS, agentNamesIn } from '../../agent-options.ts';
import { ALLOW_OPTION, grantsIn } from '../../approval-prompt.ts';
import type { Call } from '../../call.ts';
import { type Command, type Exit, type Group, JSON_OPTION } from '../../command.ts';
import { textOrStdin } from '../../input.ts';
import { print, printJson, stderr, warn, warnDamaged } from '../../output.ts';
import { permittedId, RUNNING_COMMANDS, START_HINT } from './running.ts';
import { detailLine, resultLines, routineRow, warnIfIdle, whenLine } from './words.ts';

const headline = ({ routine }: RoutineView): string =>
  `[${routine.enabled ? 'on' : 'off'}] ${routineLine(routine, '  ')}`;

function showRoutine(call: Call): Exit {
  const view = viewRoutine(call.context, readRoutine(call.context, call.arg('ID')));
  const results = routineResults(call.context, call.arg('ID'));
  if (call.has('json')) {
    return printJson({
      ...routineRow(view),
      results: results.map(({ runId, ...rest }) => ({ ...rest, run_id: runId })),
    });
  }
  const { cwd, isolate, agent, model, allow } = view.routine;
  const doneBy = [agent, model].filter(Boolean).join(', ');
  print(
    headline(view),
    detailLine(call, view),
    Boolean(cwd) && `     works in ${cwd}`,
    isolate === true && '     isolated',
    doneBy !== '' && `     done by ${doneBy}`,
    Boolean(allow) && `     allowed: ${[allow].flat().join(', ')}`,
    results.length === 0 ? 'It has not run yet.' : results.flatMap(resultLines),
  );
  warnIfIdle(view);
}

function printList(call: Call, views: RoutineView[]): void {
  for (const view of views) {
    print(headline(view));
    // On stderr, so that stdout keeps Python Arka's format.
    if (stderr.isTerminal) warn(detailLine(call, view));
  }
}

function switchCommand(name: 'enable' | 'disable', summary: string): Command {
  const enabled = name === 'enable';
  return {
    name,
    summary,
    args: ['ID'],
    examples: [`arka routines ${name} disk`],
    async run(call): Promise<Exit> {
      const view = await setRoutineEnabled(call.context, enabled ? await permittedId(call) : call.arg('ID'), enabled);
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
        to: {
          value: 'CHANNEL:CHAT_ID',
          help: 'Send each result to this chat, unless it is a silence token',
          personOnly: true,
        },
        cwd: { value: 'FOLDER', help: 'Work in this folder, not in your home folder' },
        isolate: { help: 'Work in a copy of the repository in --cwd, and leave the changes for review' },
        ...AGENT_OPTIONS,
        ...ALLOW_OPTION,
        tz: { value: 'ZONE', help: 'The time zone of its schedule, such as Asia/Tokyo' },
        install: { help: "Python Arka's option; it has no effect here" },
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
          byProgram: isRunByAgent(call.context.settings.processEnv),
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
        else if (views.length > 0) printList(call, views);
        else if (!damage) print('No routines. Add one: arka routines add 9am "Summarize my inbox"');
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
    switchCommand('enable', 'Turn a routine on; times missed while it was off are skipped'),
    switchCommand('disable', 'Turn a routine off, and keep it'),
    {
      name: 'remove',
      aliases: ['rm', 'delete'],
      summary: 'Remove a routine',
      args: ['ID'],
      examples: ['arka routines remove disk'],
      async run(call): Promise<Exit> {
        try {
          const { warning } = await removeRoutine(call.context, await permittedId(call));
          print(`Removed routine ${call.arg('ID')}.`);
          warn(warning);
        } catch (error) {
          // As in Python Arka, removing what is not there is no failure.
          if (!isRefusal(error, 'not_found')) throw error;
          print(error.message);
        }
      },
    },
    ...RUNNING_COMMANDS,
  ],
};
