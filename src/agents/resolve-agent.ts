import { isRefusal, Refusal } from '../base/refusal.ts';
import { masked } from '../base/secrets.ts';
import { expandPath } from '../base/settings/paths.ts';
import type { Settings } from '../base/settings/settings.ts';
import { refuseSecretGrants } from '../gates/approval.ts';
import { isRunByAgent } from '../gates/person.ts';
import type { Agent, AgentNames, ChosenEngine } from './agent.ts';
import { type ChatName, chatStanding } from './chat-standing.ts';
import { KNOWN_AGENTS, knownAgentNamed } from './engines/acp/known-agents.ts';
import { engineOfFile, engineOfModel, engineOfVariables } from './engines/choose-engine.ts';
import type { AgentFile } from './files/agent-file.ts';
import { agentPaths, fileNamed, fileOfChat, usable } from './files/agent-store.ts';
import { readNotes } from './files/memory.ts';

export interface AgentQuery {
  work: 'answer' | 'subagent';
  /** Who starts the work. A `program` is an MCP client, or a model that delegates. */
  asker: 'person' | 'webhook' | 'program';
  chat?: ChatName;
  /** Others read the answer, so it gets none of the person's notes. */
  group?: boolean;
  /** From `--agent` and `--model`. */
  chosen?: AgentNames;
  /** What `session set` stored for the chat. */
  stored?: AgentNames;
}

/** One of the places where an agent or a model can be named. */
interface Source {
  file(): Promise<AgentFile | undefined>;
  model?: string;
  /** What a failure calls the model's setting. */
  setting?: string;
  reason: string;
  /** Whether a program named here may answer guests. */
  forGuests: boolean;
}

/** A file with the name of a known coding agent, such as claude.md, extends that agent unless it names an engine. */
async function agentNamed(settings: Settings, name: string): Promise<AgentFile | undefined> {
  const found = await fileNamed(settings, name);
  const known = knownAgentNamed(name);
  const file = found && usable(found);
  if (!known || file?.command || file?.acp || file?.model) return file;
  const bare = { name: known.name, path: '', chats: [], mcp: [], allow: [], instructions: '', notes: [] };
  return { ...bare, description: known.title, ...file, acp: known.name };
}

export async function requireAgent(settings: Settings, name: string): Promise<AgentFile | undefined> {
  const file = await agentNamed(settings, name.trim());
  if (file || name.trim().toLowerCase() === 'default') return file;
  const names = new Set([...agentPaths(settings).map(([saved]) => saved), ...KNOWN_AGENTS.map((each) => each.name)]);
  throw new Refusal('not_found', `no agent named "${name}"`, `There are: ${[...names].join(', ')}.`);
}

/** The file may have been deleted since `session set` named it, which needs a different hint from a typo. */
async function agentSetForChat(settings: Settings, name: string | undefined): Promise<AgentFile | undefined> {
  if (!name) return undefined;
  return requireAgent(settings, name).catch((error) => {
    if (!isRefusal(error, 'not_found')) throw error;
    const hint = 'Choose another with `arka session set CHANNEL CHAT_ID --agent NAME`, or "" for the usual one.';
    throw new Refusal('not_found', `this chat is set to the agent "${name}", whose file is gone`, hint);
  });
}

/** In order of precedence. Once an agent is named, lower sources' files are not read, so a broken one does no harm. */
function sourcesOf(settings: Settings, { chosen = {}, stored, chat }: AgentQuery): Source[] {
  const byOption: Source = {
    file: async () => (chosen.agent ? requireAgent(settings, chosen.agent) : undefined),
    model: chosen.model?.trim() || undefined,
    setting: '--model',
    reason: 'it was named',
    forGuests: false,
  };
  const byChat: Source = {
    file: () => agentSetForChat(settings, chosen.agent ? undefined : stored?.agent),
    model: stored?.model?.trim() || undefined,
    setting: 'session set --model',
    reason: 'it is set for the chat',
    forGuests: true,
  };
  const byPattern: Source = {
    file: async () => {
      const file = chat && (await fileOfChat(settings, `${chat.channel.toLowerCase()}:${chat.chatId}`));
      return file && agentNamed(settings, file.name);
    },
    reason: 'its chats include this one',
    forGuests: true,
  };
  const byDefault: Source = {
    file: () => agentNamed(settings, 'default'),
    reason: 'it is the default',
    forGuests: false,
  };
  return chosen.agent || stored?.agent ? [byOption, byChat, byDefault] : [byOption, byChat, byPattern, byDefault];
}

function refuseSecretModel({ secrets }: Settings, model = ''): void {
  if (masked(model, secrets) === model) return;
  throw new Refusal('invalid', 'the model holds a key or token', 'Name it like anthropic:claude-sonnet-5-5.');
}

/**
 * Decides what answers. The instructions come from the first source that has a file, and the engine from the first that
 * names one. No model library is loaded until the agent runs.
 */
export async function resolveAgent(settings: Settings, query: AgentQuery): Promise<Agent> {
  const standing = query.chat && chatStanding(settings, query.chat);
  const guest = query.asker === 'webhook' && standing !== 'owner';
  let file: AgentFile | undefined;
  let engine: ChosenEngine | undefined;
  for (const { model, setting = '', reason, forGuests, ...source } of sourcesOf(settings, query)) {
    if (file && engine) break;
    let found = await source.file();
    const mayRunProgram = !guest || (forGuests && standing === 'guest');
    if (!mayRunProgram && (found?.command || found?.acp)) found = undefined;
    file ??= found;
    if (!engine) refuseSecretModel(settings, model ?? found?.model);
    // A model named together with a coding agent is passed on to that agent, not called directly.
    if (model && !found?.acp) engine ??= await engineOfModel(settings, { value: model, variable: setting });
    if (found) engine ??= await engineOfFile(settings, { ...found, model: model ?? found.model }, reason);
  }
  engine ??= await engineOfVariables(settings, guest ? 'guest' : query.work);

  const isPersons = query.asker === 'person' && !isRunByAgent(settings.processEnv);
  const allow = isPersons && file?.allow.length ? file.allow : undefined;
  refuseSecretGrants(allow ?? [], settings.secrets);
  const isOwn = !guest && !query.group && (standing === 'cli' || standing === 'owner');
  const hidden = (text: string | undefined): string | undefined => (text ? masked(text, settings.secrets) : undefined);
  return {
    ...engine,
    name: file?.name,
    instructions: hidden(file?.instructions),
    memory: hidden(isOwn ? readNotes(settings) : undefined),
    guest: guest || undefined,
    mcp: !guest && file?.mcp.length ? file.mcp : undefined,
    allow,
    cwd: file?.cwd && expandPath(file.cwd, settings.env),
    isolate: file?.isolate,
    timeout: file?.timeout,
  };
}
