import { isActive, pendingApproval } from '../../../runs/run.ts';
import type { BindingTable, Words } from '../../binding.ts';
import type { Situation } from '../../situation.ts';
import type { Store } from '../../store/store.ts';
import { cancel, deleteRun, extend, prune, resume, send, spawn, toChat } from './actions.ts';
import { answer } from './approval.ts';
import { selectedRun } from './selected-run.ts';

const noRun = (situation: Situation): Words => !selectedRun(situation) && 'No sub-agent is selected.';

function notLive(situation: Situation): Words {
  const run = selectedRun(situation);
  return run ? !isActive(run) && 'This sub-agent is not running.' : noRun(situation);
}

function notAsking(situation: Situation): Words {
  const run = selectedRun(situation);
  return !(run && pendingApproval(run)) && 'No approval is waiting here.';
}

function resumeLabel(situation: Situation): string {
  const run = selectedRun(situation);
  return run && isActive(run) ? 'resume (follow)' : 'resume';
}

// biome-ignore format: one binding to a line reads as the table that it is
export const SUBAGENT_KEYS: BindingTable<Store> = {
  approve: { keys: ['y'], alsoIn: ['attention'], label: 'approve', help: 'Approve what the run wants to do', command: 'subagent approve', writes: true, unless: notAsking, run: (store): void => answer(store, true) },
  deny: { keys: ['n'], alsoIn: ['attention'], label: 'deny', help: 'Deny what the run wants to do', command: 'subagent deny', writes: true, unless: notAsking, run: (store): void => answer(store, false) },
  resume: { keys: ['r'], label: resumeLabel, help: 'Resume: follow a live run, or carry on from an ended one', command: 'subagent resume', unless: noRun, run: resume },
  cancel: { keys: ['x'], label: 'stop', help: 'Stop the run and all that it started', command: 'subagent cancel', writes: true, unless: notLive, run: cancel },
  extend: { keys: ['e'], label: 'extend', help: 'Give the run more time', command: 'subagent extend', writes: true, unless: notLive, run: extend },
  send: { keys: ['m'], label: 'message', help: 'Message a running model', command: 'subagent send', writes: true, unless: (s): Words => notLive(s) || (!selectedRun(s)?.attempt.takes_messages && 'Only a model can be messaged; this run is a program.'), run: send },
  'run-chat': { keys: ['c'], label: 'chat', help: 'Go to the attached chat', unless: (s): Words => noRun(s) || (!selectedRun(s)?.session_channel && 'This sub-agent has no chat.'), run: toChat },
  'delete-run': { keys: ['d'], label: 'delete', help: 'Delete an ended run', command: 'subagent delete', writes: true, unless: (s): Words => noRun(s) || (!notLive(s) && 'Stop it before you delete it.'), run: deleteRun },
  prune: { keys: ['D'], help: 'Delete the runs that ended long ago', command: 'subagent prune', writes: true, run: prune },
  spawn: { keys: ['s'], anywhere: true, label: 'spawn', help: 'Spawn a sub-agent', command: 'subagent spawn', writes: true, run: spawn },
};
