import { findProgram } from '../../../base/processes/programs.ts';
import { Refusal } from '../../../base/refusal.ts';
import type { Env } from '../../../base/settings/paths.ts';

/** A coding agent that works without an agent file. */
export interface KnownAgent {
  name: string;
  title: string;
  program: string;
  command: string;
  /** The npm package that has the program. */
  package: string;
  login: string;
  /** The session mode in which it asks before it changes or runs anything. */
  askingMode?: string;
  /** Environment variables that have the same effect. */
  askingEnv?: Env;
  /** It reports its own cost, so a budget needs no price. */
  givesCost?: true;
  /** Its `totalTokens` leaves out reasoning tokens, which are billed as output. */
  hasThoughtsApart?: true;
}

/** The agent that Arka is talking to. `model` is the one that was asked for. */
export interface Partner {
  name: string;
  known: KnownAgent | undefined;
  model: string | undefined;
}

export const KNOWN_AGENTS: readonly KnownAgent[] = [
  {
    name: 'claude',
    title: 'Claude Code',
    program: 'claude-agent-acp',
    command: 'claude-agent-acp',
    package: '@agentclientprotocol/claude-agent-acp',
    login: 'Run `claude` and log in, or set ANTHROPIC_API_KEY.',
    askingMode: 'default',
    givesCost: true,
  },
  {
    name: 'codex',
    title: 'Codex',
    program: 'codex-acp',
    command: 'codex-acp',
    package: '@agentclientprotocol/codex-acp',
    login: 'Run `codex login`.',
    askingMode: 'read-only',
    askingEnv: { INITIAL_AGENT_MODE: 'read-only' },
  },
  {
    name: 'gemini',
    title: 'Gemini CLI',
    program: 'gemini',
    command: 'gemini --acp',
    package: '@google/gemini-cli',
    login: 'Run `gemini` and log in, or set GEMINI_API_KEY.',
    askingMode: 'default',
    hasThoughtsApart: true,
  },
  {
    name: 'opencode',
    title: 'OpenCode',
    program: 'opencode',
    command: 'opencode acp',
    package: 'opencode-ai',
    login: 'Run `opencode auth login`.',
    askingEnv: { OPENCODE_PERMISSION: '{"bash":"ask","edit":"ask","webfetch":"ask"}' },
    givesCost: true,
  },
];

export function knownAgentNamed(name: string): KnownAgent | undefined {
  return KNOWN_AGENTS.find((known) => known.name === name.toLowerCase());
}

/** The agent that a command line starts, by its program or its package, wherever that is installed. */
export function knownAgentIn(command: string): KnownAgent | undefined {
  const words = command.split(/[\s"']+/).map((word) => word.replace(/(?<=.)@[^/]*$/, ''));
  return KNOWN_AGENTS.find((known) =>
    words.some((word) => word === known.package || word.split('/').at(-1) === known.program),
  );
}

export function installLine(known: KnownAgent): string {
  return `npm install -g ${known.package}`;
}

export function installedAgents(env: Env): KnownAgent[] {
  return KNOWN_AGENTS.filter(({ program }) => findProgram(program, env));
}

export function requireInstalled(known: KnownAgent, env: Env): void {
  if (findProgram(known.program, env)) return;
  const cause = `${known.title} needs the program ${known.program}, which is not on the PATH`;
  throw new Refusal('no_engine', cause, `Install it: ${installLine(known)}`);
}
