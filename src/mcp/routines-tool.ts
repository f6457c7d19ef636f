import {
  addRoutine,
  type Changed,
  refuseIfPersonsOwn,
  removeRoutine,
  setRoutineEnabled,
} from '../routines/change-routines.ts';
import { listRoutines, readRoutine, viewRoutine } from '../routines/list-routines.ts';
import type { RoutineView } from '../routines/routine.ts';
import { runRoutineInBackground } from '../routines/running/run-routine.ts';
import { routineResults } from '../routines/state/past-runs.ts';
import {
  type ArgsOf,
  damageNote,
  flagField,
  type Handler,
  idField,
  type McpCall,
  type McpTool,
  textField,
} from './tool.ts';

const fields = {
  id: idField('The routine. For add, the same as name'),
  name: textField('add: an id for it. A routine with the same id is replaced'),
  schedule: textField('add: such as "daily 9am", "every 2 hours", "weekdays 08:00", "in 20m" or a cron line'),
  task: textField('add: what the agent should do, in words'),
  isolate: flagField('add: work in a copy of the repository, and leave the changes for review'),
  enabled_only: flagField('list: leave out those that are off'),
};

type Call = McpCall<ArgsOf<typeof fields>>;

const idIn = ({ args, need }: Call): string => need(args.name && !args.id ? 'name' : 'id').trim();

const rowOf = ({ routine, nextRun, ...state }: RoutineView): object => ({ ...routine, next_run: nextRun, ...state });

async function permittedId(call: Call): Promise<string> {
  await refuseIfPersonsOwn(call.context, idIn(call));
  return idIn(call);
}

function addWarnings({ note }: Call, { routine, runner, problem, warning }: RoutineView & Changed): void {
  note(warning);
  note(routine.enabled && runner === 'nobody' && `Nothing will run it: ${problem ?? 'start `arka routines serve`'}.`);
}

async function setEnabled(call: Call, id: string, enabled: boolean): Promise<unknown> {
  const changed = await setRoutineEnabled(call.context, id, enabled);
  addWarnings(call, changed);
  return changed.routine;
}

const actions: Record<string, Handler<Call['args']>> = {
  list({ context, args, note }): unknown {
    const { routines, damage } = listRoutines(context);
    note(damageNote([damage]));
    return routines.filter(({ routine }) => routine.enabled || !args.enabled_only).map(rowOf);
  },
  show(call): unknown {
    const view = viewRoutine(call.context, readRoutine(call.context, idIn(call)));
    return { ...rowOf(view), results: routineResults(call.context, view.routine.id) };
  },
  async add(call): Promise<unknown> {
    const name = call.args.name || call.args.id?.toString();
    const wanted = {
      schedule: call.need('schedule'),
      task: call.need('task'),
      name,
      cwd: call.context.cwd(),
      isolate: call.args.isolate,
      byProgram: true,
    };
    const added = await addRoutine(call.context, wanted);
    call.note(added.replaced && `It replaces: ${added.replaced.schedule} → ${added.replaced.action}`);
    addWarnings(call, added);
    const { id, schedule, action, enabled } = added.routine;
    return { id, schedule, action, enabled };
  },
  async remove(call): Promise<string> {
    call.note((await removeRoutine(call.context, await permittedId(call))).warning);
    return `Removed routine ${idIn(call)}`;
  },
  enable: async (call) => setEnabled(call, await permittedId(call), true),
  disable: (call) => setEnabled(call, idIn(call), false),
  async run(call): Promise<unknown> {
    const id = await permittedId(call);
    return { id, agent_id: (await runRoutineInBackground(call.context, id)).runId };
  },
};

export const routinesTool: McpTool = {
  name: 'arka_routines',
  description:
    'Tasks that the agent does on a schedule. show gives the last results, and run starts one now. A routine that is ' +
    'a shell command, has grants or sends to a chat can only be read or disabled.',
  reads: ['list', 'show'],
  fields,
  actions,
};
