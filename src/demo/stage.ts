import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Context, createContext } from '../base/context.ts';
import { signalProcess } from '../base/processes/process-identity.ts';
import { processesWith } from '../base/processes/process-tree.ts';
import { explain } from '../base/refusal.ts';
import type { Env } from '../base/settings/paths.ts';
import { sleepBlocking } from '../base/wait.ts';
import { Git, NO_SETTINGS } from '../runs/isolation/git.ts';
import { repositoryTop } from '../runs/isolation/repository.ts';
import { MCP_CONFIG, PROJECT_FILES, PROJECT_NAME } from './sample-project.ts';

/** A demo's temporary folder, and the complete environment of its processes. */
export interface Stage {
  root: string;
  env: Env;
  /** Why no run can be isolated on this machine. */
  noIsolation?: string;
}

const TERMINAL_VARIABLE =
  /^(PATH|TERM|TERM_PROGRAM|TERMINFO|TERMINFO_DIRS|COLORTERM|NO_COLOR|TMUX|LANG|LC_(ALL|CTYPE|TIME)|TZ|EDITOR|VISUAL)$/;
const MOST_SWEEPS = 200;
const SWEEP_MS = 10;

/** All that a demo takes from the person's environment. */
export function terminalVariables(env: NodeJS.ProcessEnv): Env {
  return Object.fromEntries(Object.entries(env).filter(([name]) => TERMINAL_VARIABLE.test(name))) as Env;
}

export function projectFolder(root: string): string {
  return join(root, PROJECT_NAME);
}

export function buildStage(root: string, variables: Env): Stage {
  const [project, config] = [projectFolder(root), join(root, 'config')];
  const files = Object.entries(PROJECT_FILES).map(([name, text]) => [join(project, name), text] as const);
  for (const [path, text] of [...files, [join(config, 'mcp.json'), JSON.stringify(MCP_CONFIG)] as const]) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  return {
    root,
    env: { ...variables, HOME: root, CONFIG_DIR: config, CACHE_DIR: join(root, 'cache'), TMPDIR: root },
  };
}

/** Makes the project a git repository. Where git is missing or too old, it stays a plain folder, and this says why. */
export async function commitProject({ settings, cwd }: Context): Promise<string | undefined> {
  const git = new Git(settings, cwd(), NO_SETTINGS);
  try {
    await git.text(['init']);
    await Promise.all([repositoryTop(settings, cwd()), git.text(['add', '.'])]);
    await git.text(['-c', 'user.name=Demo', '-c', 'user.email=demo@example.com', 'commit', '-m', 'Let links expire']);
    return undefined;
  } catch (error) {
    rmSync(join(cwd(), '.git'), { recursive: true, force: true });
    return explain(error).message;
  }
}

/** Every process that the demo starts inherits its HOME, which no other process has. */
function demoProcesses(root: string): ReturnType<typeof processesWith> {
  return processesWith(`HOME=${root}`);
}

export function stageContext({ root, env }: Stage, program: string): Context {
  return {
    ...createContext(env, program),
    cwd: () => projectFolder(root),
    visiblePids: () => demoProcesses(root).map(({ pid }) => pid),
  };
}

/** Ends every process of the demo and removes its folder. It blocks, so that the caller starts nothing meanwhile. */
export function clearStage(root: string): void {
  for (let sweep = 0; sweep < MOST_SWEEPS; sweep++) {
    const left = demoProcesses(root);
    if (left.length === 0) break;
    // None of their work is worth waiting for.
    for (const each of left) signalProcess(each, 'SIGKILL');
    sleepBlocking(SWEEP_MS);
  }
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
}
