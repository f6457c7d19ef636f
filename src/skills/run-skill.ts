import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Context } from '../base/context.ts';
import { shellExitCode } from '../base/processes/run-program.ts';
import { Refusal } from '../base/refusal.ts';
import { WEBHOOK_TOKENS } from '../base/secrets.ts';
import type { Env } from '../base/settings/paths.ts';
import { objectionTo } from '../gates/action-gate.ts';
import type { ApprovalRequest } from '../gates/approval.ts';
import { declaredVariables, obstacleOf, type Skill } from './skill.ts';
import type { SkillCommand } from './skill-command.ts';
import { skillCommand } from './skill-command.ts';
import { readSkill } from './skill-store.ts';

const PASSED_ON: NodeJS.Signals[] = ['SIGTERM', 'SIGHUP'];
/** The terminal sends these to the skill too, which decides what they mean. */
const IGNORED: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];

/** Asks the person. Absent when there is no terminal to ask on. */
type Confirm = ((request: ApprovalRequest) => Promise<boolean | undefined>) | undefined;

async function passActionGate(context: Context, skill: Skill, line: string, confirm: Confirm): Promise<void> {
  const { name } = skill;
  const judged = objectionTo(context.settings.security, line);
  if (!judged) return;
  const cause = `${name} ${judged.label} (rule ${judged.rule})`;
  if (judged.verdict === 'block') throw new Refusal('blocked', cause, 'Nothing was run.');
  if (!confirm) throw new Refusal('blocked', cause, 'Run it in a terminal, where you can agree to that.');
  const summary = `run ${name}, which ${judged.label}`;
  if (!(await confirm({ grant: 'shell', summary, detail: line, folder: skill.path })))
    throw new Refusal('blocked', 'you said no');
}

/** Runs a program on this process's own stdio, and returns its exit code as a shell would. */
async function runInForeground({ file, args }: SkillCommand, cwd: string, env: Env): Promise<number> {
  const child = spawn(file, args, { cwd, env: { ...env, PWD: cwd }, stdio: 'inherit' });
  const relay = (signal: NodeJS.Signals): boolean => PASSED_ON.includes(signal) && child.kill(signal);
  const signals = [...IGNORED, ...PASSED_ON];
  for (const signal of signals) process.on(signal, relay);
  try {
    const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
    return shellExitCode(code, signal);
  } finally {
    for (const signal of signals) process.off(signal, relay);
  }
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
