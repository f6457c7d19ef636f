import type { Context } from '../base/context.ts';
import { findProgram } from '../base/processes/programs.ts';
import { Refusal } from '../base/refusal.ts';
import { longerThan, plural } from '../base/text.ts';
import { objectionTo } from '../gates/action-gate.ts';
import { admitTask } from '../runs/admit-task.ts';
import { agentTask } from './routine-action.ts';

const ACTION_CHARS = 32_000;

export type Work = { task: string } | { task?: undefined; fish: string; command: string };

/** Nobody is there to confirm a routine's action, so one that needs confirming is refused. */
function screenAction({ settings }: Context, action: string): void {
  const objection = settings.variables.flag('ROUTINES_SECURITY', true) && objectionTo(settings.security, action);
  if (!objection) return;
  const cause = `${objection.label} (rule ${objection.rule})`;
  if (objection.verdict === 'block') throw new Refusal('blocked', `the action gate blocks it: ${cause}`, 'Reword it.');
  const hint = 'Put the command in a script of your own and run that, or set ROUTINES_SECURITY=0.';
  throw new Refusal('blocked', `it would need a person to confirm it: ${cause}`, hint);
}

/**
 * Passes an action through the gates, and returns what to run. A `disabled` refusal is about the set-up, not the
 * action.
 */
export function admitAction(context: Context, action: string): Work {
  if (action.trim() === '') throw new Refusal('invalid', 'empty action');
  if (action.includes('\0')) throw new Refusal('invalid', 'the action holds a NUL character', 'Remove it.');
  if (longerThan(action, ACTION_CHARS)) {
    throw new Refusal('too_large', 'action too long', `It may have up to ${plural(ACTION_CHARS, 'character')}.`);
  }
  screenAction(context, action);
  const task = agentTask(action);
  if (task !== undefined) {
    admitTask(context, task);
    return { task };
  }
  const fish = findProgram('fish', context.settings.env);
  if (fish) return { fish, command: action };
  throw new Refusal('disabled', 'its action is a fish command, and fish is not on PATH', 'Install fish.');
}
