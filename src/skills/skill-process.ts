import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { shellExitCode } from '../base/processes/run-program.ts';
import type { Env } from '../base/settings/paths.ts';
import type { SkillCommand } from './skill-command.ts';

const FROM_THE_TERMINAL: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];
const PASSED_ON: NodeJS.Signals[] = ['SIGTERM', 'SIGHUP'];

/** Runs a program on this process's own terminal and pipes, and gives its exit code as a shell would. */
export async function runInForeground({ file, args }: SkillCommand, cwd: string, env: Env): Promise<number> {
  const child = spawn(file, args, { cwd, env: { ...env, PWD: cwd }, stdio: 'inherit' });
  // The terminal sends Ctrl-C to the program itself, which decides what it means.
  const relay = (signal: NodeJS.Signals): boolean => PASSED_ON.includes(signal) && child.kill(signal);
  const signals = [...FROM_THE_TERMINAL, ...PASSED_ON];
  for (const signal of signals) process.on(signal, relay);
  try {
    const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
    return shellExitCode(code, signal);
  } finally {
    for (const signal of signals) process.off(signal, relay);
  }
}
