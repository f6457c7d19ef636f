import { LogWindow } from '../../../runs/record/log-window.ts';
import { isActive, isAtBudget, pendingApproval, unreviewedChanges } from '../../../runs/run.ts';
import type { BindingTable, Words } from '../../binding.ts';
import type { Situation } from '../../situation.ts';
import type { Store } from '../../store/store.ts';
import { cancel, currentRun, deleteRun, extend, giveMore, goToChat, prune, resume, send } from './actions.ts';
import { approve, approveAlways, deny, denyWithReason } from './approval.ts';
import { REVIEW_KEYS } from './review/keys.ts';
import { NO_RUN, selectedRun } from './selected-run.ts';
import { spawn } from './spawn-form.ts';
import { digestOf } from './timeline/digest.ts';
import { openNeighbour, toggleStep } from './timeline/open-step.ts';

const noRun = (situation: Situation): Words => !selectedRun(situation) && NO_RUN;

function notLive(situation: Situation): Words {
  const run = selectedRun(situation);
  return run ? !isActive(run) && 'This sub-agent is not running.' : noRun(situation);
}

function notAsking(situation: Situation): Words {
  const run = selectedRun(situation);
  return !(run && pendingApproval(run)) && 'No approval is waiting here.';
}

function notRepeatable(situation: Situation): Words {
  const run = selectedRun(situation);
  return notAsking(situation) || (!(run && pendingApproval(run))?.always && 'This request can be approved only once.');
}

/** Only in Sub-agents: Needs you offers the same under its own key. */
function budgetLabel(situation: Situation): Words {
  const run = selectedRun(situation);
  return situation.ui.pane === 'subagents' && !!run && isAtBudget(run) && 'give more';
}

function notDeletable(situation: Situation): Words {
  const run = selectedRun(situation);
  if (!run) return NO_RUN;
  return isActive(run)
    ? 'Stop it before you delete it.'
    : !!unreviewedChanges(run) && 'Apply or discard its changes first.';
}

function stepLabel({ ui, source }: Situation): Words {
  return source instanceof LogWindow && digestOf(source).steps.size > 0 && (ui.marked ? 'close step' : 'open step');
}

// biome-ignore format: one binding to a line reads as the table that it is
export const SUBAGENT_KEYS: BindingTable<Store> = {
  approve: { keys: ['y'], alsoIn: ['attention'], label: 'approve', help: 'Approve what the run wants to do', command: 'subagent approve', writes: true, unless: notAsking, run: approve },
  deny: { keys: ['n'], alsoIn: ['attention'], label: 'deny', help: 'Deny what the run wants to do', command: 'subagent deny', writes: true, unless: notAsking, run: deny },
  'approve-always': { keys: ['a'], alsoIn: ['attention'], label: 'always', help: "Approve, and don't ask again for the like", command: 'subagent approve --always', writes: true, unless: notRepeatable, run: approveAlways },
  'deny-with-reason': { keys: ['N'], alsoIn: ['attention'], help: 'Deny, and tell the run why', command: 'subagent deny', writes: true, unless: notAsking, run: denyWithReason },
  ...REVIEW_KEYS,
  resume: { keys: ['r'], label: (s): Words => notLive(s) && 'resume', help: 'Resume: follow a live run, or carry on from an ended one', command: 'subagent resume', writes: true, unless: noRun, run: resume },
  cancel: { keys: ['x'], label: 'stop', help: 'Stop the run and all that it started', command: 'subagent cancel', writes: true, unless: notLive, run: cancel },
  extend: { keys: ['e'], label: 'extend', help: 'Give the run more time', command: 'subagent extend', writes: true, unless: notLive, run: extend },
  budget: { keys: ['+'], alsoIn: ['attention'], label: budgetLabel, help: 'Give the run more money', command: 'subagent budget', writes: true, unless: notLive, run: (store): void => giveMore(store, currentRun(store)) },
  send: { keys: ['m'], label: 'message', help: 'Message a running model', command: 'subagent send', writes: true, unless: (s): Words => notLive(s) || (!selectedRun(s)?.attempt.takes_messages && 'Only a model can be messaged; this run is a program.'), run: send },
  'open-step': { keys: ['o'], alsoIn: ['attention'], label: stepLabel, help: "Open or close a step's output or diff", command: 'subagent logs', unless: noRun, run: toggleStep },
  'previous-step': { keys: ['['], alsoIn: ['attention'], help: 'Open the step before', motion: true, unless: noRun, run: (store): void => openNeighbour(store, -1) },
  'next-step': { keys: [']'], alsoIn: ['attention'], help: 'Open the step after', motion: true, unless: noRun, run: (store): void => openNeighbour(store, 1) },
  'run-chat': { keys: ['c'], label: 'chat', help: 'Go to the attached chat', unless: (s): Words => noRun(s) || (!selectedRun(s)?.session_channel && 'This sub-agent has no chat.'), run: goToChat },
  'delete-run': { keys: ['d'], label: 'delete', help: 'Delete an ended run', command: 'subagent delete', writes: true, unless: notDeletable, run: deleteRun },
  prune: { keys: ['D'], help: 'Delete the runs that ended long ago', command: 'subagent prune', writes: true, run: prune },
  spawn: { keys: ['s'], anywhere: true, label: 'spawn', help: 'Spawn a sub-agent', command: 'subagent spawn', writes: true, run: spawn },
};
