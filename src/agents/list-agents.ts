import { publicCommand } from '../base/processes/process-secrets.ts';
import { explainInFull, Refusal } from '../base/refusal.ts';
import { masked } from '../base/secrets.ts';
import type { Settings } from '../base/settings/settings.ts';
import { KNOWN_AGENTS } from './engines/acp/known-agents.ts';
import type { AgentFile } from './files/agent-file.ts';
import { agentPaths, fileNamed, fileOfChat } from './files/agent-store.ts';
import { requireAgent, resolveAgent } from './resolve-agent.ts';

export interface AgentView extends Omit<Partial<AgentFile>, 'fault'> {
  name: string;
  /** What would run it now. Absent when `problem` says why nothing would. */
  engine?: string;
  problem?: string;
  /** Whether the problem is in its file. */
  broken: boolean;
}

/** The files' names, then those of the known agents that have no file. */
export function agentNames(settings: Settings): string[] {
  const saved = agentPaths(settings).map(([name]) => name);
  const isSaved = (name: string): boolean => saved.some((each) => each.toLowerCase() === name);
  return [...saved, ...KNOWN_AGENTS.map(({ name }) => name).filter((name) => !isSaved(name))];
}

async function notesOn(settings: Settings, { name, chats, notes }: AgentFile): Promise<string[]> {
  const winners = await Promise.all(chats.map((pattern) => fileOfChat(settings, pattern)));
  const lost = winners.flatMap((winner, at) =>
    winner && winner.name !== name ? `${chats[at]} goes to ${winner.name}, which lists it too` : [],
  );
  return [...notes, ...lost];
}

export async function viewAgent(settings: Settings, name: string): Promise<AgentView> {
  const saved = await fileNamed(settings, name);
  if (saved?.fault)
    return { name: saved.name, path: saved.path, chats: saved.chats, problem: saved.fault, broken: true };
  const file = await requireAgent(settings, name);
  if (!file) throw new Refusal('not_found', 'there is no default.md', 'Make it with `arka agents new default`.');
  const shown = (line: string | undefined): string | undefined => line && publicCommand([line], settings.secrets);
  const hidden = (text: string): string => masked(text, settings.secrets);
  const view: AgentView = {
    ...file,
    path: file.path || undefined,
    command: shown(file.command),
    acp: shown(file.acp),
    description: file.description && hidden(file.description),
    model: file.model && hidden(file.model),
    allow: file.allow.map(hidden),
    instructions: hidden(file.instructions),
    notes: await notesOn(settings, file),
    broken: false,
  };
  try {
    const { label } = await resolveAgent(settings, { work: 'subagent', asker: 'person', chosen: { agent: name } });
    return { ...view, engine: label };
  } catch (error) {
    return { ...view, problem: explainInFull(error) };
  }
}

/** Without their instructions, which may be long. */
export async function listAgents(settings: Settings): Promise<AgentView[]> {
  const views = await Promise.all(agentNames(settings).map((name) => viewAgent(settings, name)));
  return views.map(({ instructions: _instructions, ...view }) => view);
}
