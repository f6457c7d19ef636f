import type { Context } from '../base/context.ts';
import { Refusal } from '../base/refusal.ts';
import { WEBHOOK_TOKENS } from '../base/secrets.ts';
import { screenCommand } from '../gates/action-gate.ts';
import type { ApprovalRequest } from '../gates/approval.ts';
import { readSkill } from './list-skills.ts';
import { declaredVariables, obstacleOf, type Skill } from './skill.ts';
import { skillCommand } from './skill-command.ts';
import { runInForeground } from './skill-process.ts';

/** Asks the person. Absent when there is no terminal to ask on. */
type Confirm = ((request: ApprovalRequest) => Promise<boolean | undefined>) | undefined;

async function passActionGate(context: Context, skill: Skill, line: string, confirm: Confirm): Promise<void> {
  const { name } = skill;
  const { enabled, actions } = context.settings.security;
  const judged = enabled && actions ? screenCommand(line) : undefined;
  if (!judged || judged.verdict === 'ok') return;
  const cause = `${name} ${judged.label} (rule ${judged.rule})`;
  if (judged.verdict === 'block') throw new Refusal('blocked', cause, 'Nothing was run.');
  if (!confirm) throw new Refusal('blocked', cause, 'Run it in a terminal, where you can agree to that.');
  const summary = `run ${name}, which ${judged.label}`;
  if (!(await confirm({ grant: 'shell', summary, detail: line, folder: skill.path })))
    throw new Refusal('blocked', 'you said no');
}

/** Runs a skill on this terminal. A `prompt` skill starts nothing, and gives its text. */
export async function runSkill(
  context: Context,
  name: string,
  args: string[],
  confirm: Confirm,
): Promise<{ exitCode: number; text?: string }> {
  const skill = readSkill(context, name);
  const obstacle = obstacleOf(skill);
  if (obstacle) throw new Refusal('blocked', obstacle, `See ${skill.source}`);
  const command = skillCommand(skill, args);
  if (!command) return { exitCode: 0, text: skill.text };
  await passActionGate(context, skill, command.line, confirm);
  const withheld = WEBHOOK_TOKENS.filter((token) => !declaredVariables(skill).includes(token));
  const env = Object.fromEntries(Object.entries(context.settings.env).filter(([key]) => !withheld.includes(key)));
  return { exitCode: await runInForeground(command, skill.path, env) };
}
