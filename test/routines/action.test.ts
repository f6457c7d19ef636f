import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { actionFor, agentAction, agentTask } from '../../src/routines/routine-action.ts';
import { makeHome } from '../helpers/home.ts';
import { needs } from '../helpers/needs.ts';

test.each([
  ['agent stretch', 'stretch'],
  [`agent 'résumé of what'"'"'s new'`, "résumé of what's new"],
  [String.raw`agent 'what\'s new'`, "what's new"],
  [String.raw`agent 'look in C:\'`, 'look in C:\\'],
  [String.raw`agent "say \"hi\" for \$5"`, 'say "hi" for $5'],
  [String.raw`  agent   is it\ up?  `, 'is it up?'],
  ["agent 'a; b | $c (d)\nline two'", 'a; b | $c (d)\nline two'],
  ['agent issue#7', 'issue#7'],
])('%j is a task', (action, task) => {
  expect(agentTask(action)).toBe(task);
});

test.each([
  'daily_brief',
  'agents list',
  "agent 'x'; date",
  "agent 'x' | cat",
  "agent 'x' > out",
  "agent 'x' &",
  'agent "today is $(date)"',
  'agent (date)',
  'agent $TASK',
  'agent read ~/notes',
  'agent *.md',
  'agent x # note',
  'agent x\ndate',
  "agent 'open",
])('%j is for fish', (action) => {
  expect(agentTask(action)).toBeUndefined();
});

const awkward = fc
  .string({ unit: fc.constantFrom(...'a\'"\\ $;|()\n#~*`é{'), minLength: 1 })
  .filter((text) => text.trim() !== '');

test('any task comes back from its action', () => {
  fc.assert(
    fc.property(awkward, (task) => agentTask(agentAction(task)) === task),
    { seed: 1, numRuns: 500 },
  );
});

test.each(['sh', 'fish'])('%s reads a stored task as the same one word', (shell) => {
  if (shell === 'fish') needs(shell);
  const tasks = fc.sample(awkward, { seed: 2, numRuns: 100 });
  const script = tasks.map((task) => agentAction(task).replace(/^agent/, String.raw`printf '%s\0'`)).join('\n');
  const printed = execFileSync(shell, ['-c', script], { encoding: 'utf8', env: makeHome().env });
  expect(printed.split('\0').slice(0, -1)).toEqual(tasks);
});

test('prose becomes an agent call, and only plain calls and skills stay as typed', () => {
  expect(actionFor('check disk')).toBe("agent 'check disk'");
  expect(actionFor('weather in Paris')).toBe("agent 'weather in Paris'");
  expect(actionFor('agent stretch')).toBe('agent stretch');
  expect(actionFor('daily_brief')).toBe('daily_brief');
  expect(() => actionFor('agent x; date')).toThrow(/shell syntax/);
});
