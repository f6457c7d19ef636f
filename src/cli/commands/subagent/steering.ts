import { dollars, parseBudget } from '../../../agents/usage/money.ts';
import { Refusal } from '../../../base/refusal.ts';
import { plural } from '../../../base/text.ts';
import { clockSpan, parseDuration } from '../../../base/time.ts';
import { cancelSubagent } from '../../../runs/cancel-subagent.ts';
import { deleteSubagent, pruneSubagents } from '../../../runs/delete-subagent.ts';
import { secondsLeft, shownState } from '../../../runs/run.ts';
import { extendSubagent, releaseSubagent, sendToSubagent } from '../../../runs/steer-subagent.ts';
import type { Command, Exit } from '../../command.ts';
import { textOrStdin } from '../../input.ts';
import { print, warn } from '../../output.ts';
import { queueNote } from '../../run-words.ts';
import { APPROVAL_COMMANDS } from './approvals.ts';

const FORCE_OPTION = { force: { help: 'Also lose the changes of an isolated run that were never applied' } };

export const STEERING_COMMANDS: Command[] = [
  {
    name: 'cancel',
    aliases: ['stop'],
    summary: 'End a run and all that it started, and keep its partial output',
    args: ['ID'],
    examples: ['subagent cancel 3f9a1c'],
    async run(call): Promise<Exit> {
      const run = await cancelSubagent(call.context, call.arg('ID'));
      print(`Sub-agent ${run.id} [${shownState(run)}]`);
    },
  },
  {
    name: 'extend',
    summary: "Move a live run's deadline by TIME (default SUBAGENT_TIMEOUT)",
    args: ['ID', '[TIME...]'],
    examples: ['subagent extend 3f9a1c 10m'],
    personOnly: true,
    async run(call): Promise<Exit> {
      const time = call.optionalArg('TIME');
      const seconds = time === undefined ? undefined : parseDuration(time, 's');
      const run = await extendSubagent(call.context, call.arg('ID'), seconds);
      const left = secondsLeft(run, call.context.now()) ?? run.attempt.timeout ?? 0;
      print(`Sub-agent ${run.id} has ${clockSpan(left)} left`);
    },
  },
  {
    name: 'budget',
    summary: "Add US dollars to a live run's budget",
    args: ['ID', 'DOLLARS'],
    examples: ['subagent budget 3f9a1c 0.50'],
    personOnly: true,
    async run(call): Promise<Exit> {
      const { raiseBudget } = await import('../../../runs/raise-budget.ts');
      const { id, budget = 0 } = await raiseBudget(call.context, call.arg('ID'), parseBudget(call.arg('DOLLARS')));
      print(`Sub-agent ${id} has a budget of ${dollars(budget)}`);
    },
  },
  {
    name: 'send',
    summary: 'Give a live run a message, which it reads as soon as its engine can',
    args: ['ID', 'MESSAGE...'],
    examples: ['subagent send 3f9a1c "Leave out the merge commits"'],
    personOnly: true,
    async run(call): Promise<Exit> {
      const run = await sendToSubagent(call.context, call.arg('ID'), await textOrStdin(call.arg('MESSAGE')));
      print(`Sent to ${run.id}`);
    },
  },
  ...APPROVAL_COMMANDS,
  {
    name: 'release',
    summary: 'Start a run that is held because one in its --after has failed',
    args: ['ID'],
    examples: ['subagent release 3f9a1c'],
    personOnly: true,
    async run(call): Promise<Exit> {
      const run = await releaseSubagent(call.context, call.arg('ID'));
      print(`Sub-agent ${run.id} [${shownState(run)}]`);
      warn(queueNote(call.context, run));
    },
  },
  {
    name: 'delete',
    aliases: ['rm'],
    summary: "Remove an ended run's record, log and result",
    args: ['ID'],
    options: FORCE_OPTION,
    examples: ['subagent delete 3f9a1c'],
    personOnly: true,
    async run(call): Promise<Exit> {
      print(`Deleted sub-agent ${await deleteSubagent(call.context, call.arg('ID'), { force: call.has('force') })}`);
    },
  },
  {
    name: 'prune',
    summary: 'Remove the runs that ended long ago',
    options: {
      'older-than': { value: 'TIME', help: 'How long ago, such as 12h or 30d (required)' },
      'dry-run': { help: 'List them, and remove nothing' },
      ...FORCE_OPTION,
    },
    examples: ['subagent prune --older-than 30d'],
    personOnly: true,
    async run(call): Promise<Exit> {
      const age = call.option('older-than');
      if (age === undefined) throw new Refusal('usage', 'missing --older-than', 'For example: --older-than 30d');
      const ids = await pruneSubagents(call.context, parseDuration(age), call.has('dry-run'), {
        force: call.has('force'),
      });
      if (call.has('dry-run')) print(ids, `Would prune ${plural(ids.length, 'sub-agent')}`);
      else print(`Pruned ${plural(ids.length, 'sub-agent')}`);
    },
  },
];
