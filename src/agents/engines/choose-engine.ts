import { publicCommand } from '../../base/processes/process-secrets.ts';
import { Refusal } from '../../base/refusal.ts';
import { MASK } from '../../base/secrets.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { ChosenEngine } from '../agent.ts';
import type { AgentFile } from '../files/agent-file.ts';
import { knownAgentIn, knownAgentNamed, requireInstalled } from './acp/known-agents.ts';
import { hasAgentFunction } from './fish-engine.ts';
import type { Setting } from './model/account.ts';

const SOME_KEYS = 'ANTHROPIC_API_KEY=… (or OPENAI_, GEMINI_, GROQ_, OPENROUTER_)';

/** Claude Code's short names for models. */
const SHORT_NAMES = new Map([
  ['haiku', 'anthropic:claude-haiku-5-5'],
  ['sonnet', 'anthropic:claude-sonnet-5-5'],
  ['opus', 'anthropic:claude-opus-5-5'],
  ['fable', 'anthropic:claude-fable-5-2'],
]);

/** A command line to store, unless it has something like a key in it. */
function storable(settings: Settings, command: string): string | undefined {
  return publicCommand([command], settings.secrets).includes(MASK) ? undefined : command;
}

/** The named model, or else the one that the variables select. If there is none, `reason` may say why. */
async function findModel(settings: Settings, named?: Setting): Promise<{ found?: ChosenEngine; reason: string }> {
  const { chooseModel, labelOf } = await import('./model/choose-model.ts');
  const { candidates, fallsBack, reason } = await chooseModel(settings, named);
  if (!candidates[0]) return { reason };
  const models = candidates.map(({ account, model }) => ({
    provider: account.provider.slug,
    model: model.value,
    variable: model.variable,
  }));
  return { reason, found: { label: labelOf(candidates[0]), reason, engine: { kind: 'model', models, fallsBack } } };
}

export async function engineOfModel(settings: Settings, named: Setting): Promise<ChosenEngine> {
  const value = SHORT_NAMES.get(named.value.toLowerCase()) ?? named.value;
  const { found, reason } = await findModel(settings, { ...named, value });
  if (found) return found;
  const hint = `Add its provider's key to ${settings.paths.config}/.env, or name another as PROVIDER:MODEL.`;
  throw new Refusal('no_engine', `the model ${named.value} cannot be used${reason && ` (${reason})`}`, hint);
}

/** Undefined when the file names no engine, so that the next source decides. */
export async function engineOfFile(
  settings: Settings,
  { name, path, command, acp, model }: AgentFile,
  reason: string,
): Promise<ChosenEngine | undefined> {
  if (command) {
    const engine = { kind: 'command', source: path, command: storable(settings, command) } as const;
    return { label: 'command', reason, engine };
  }
  if (acp) {
    const known = knownAgentNamed(acp);
    if (known) requireInstalled(known, settings.env);
    const line = known?.command ?? storable(settings, acp);
    const engine = { kind: 'acp', source: path || name, command: line, model } as const;
    return { label: (known ?? knownAgentIn(acp))?.name ?? name, reason, engine };
  }
  if (!model) return undefined;
  // Without an Anthropic key, `model: sonnet` is skipped instead of refused, so that Claude Code's files still work.
  const value = SHORT_NAMES.get(model.toLowerCase());
  const chosen = value
    ? (await findModel(settings, { value, variable: path })).found
    : await engineOfModel(settings, { value: model, variable: path });
  return chosen && { ...chosen, reason };
}

/** The first engine that the variables set up. AGENT_COMMAND runs with the person's access, so guests never get it. */
export async function engineOfVariables(
  settings: Settings,
  work: 'answer' | 'subagent' | 'guest',
): Promise<ChosenEngine> {
  const source = work === 'guest' ? 'WEBHOOK_COMMAND' : 'AGENT_COMMAND';
  const command = settings.variables.text(source);
  if (command) {
    const engine = { kind: 'command', source, command: storable(settings, command) } as const;
    return { label: 'command', reason: `${source} is set`, engine };
  }

  const { found, reason } = await findModel(settings);
  if (found) return found;
  if (work === 'subagent' && (await hasAgentFunction(settings))) {
    const why = 'no model is set up, and fish has a function named agent';
    return { label: 'fish agent', reason: why, engine: { kind: 'fish' } };
  }
  const absent = reason && ` (${reason})`;
  const file = `${settings.paths.config}/.env`;
  if (work === 'guest') {
    const withheld = settings.variables.text('AGENT_COMMAND') ? ", and AGENT_COMMAND never gets a guest's text" : '';
    const hint = `In ${file}, set WEBHOOK_COMMAND or ${SOME_KEYS}. If the chat is your own, list it in OWNER_CHATS.`;
    throw new Refusal('no_engine', `no engine is set up for guests${absent}${withheld}`, hint);
  }
  const hint = `Add one line to ${file}, such as ${SOME_KEYS} or AGENT_COMMAND, or start Ollama with a model. A coding agent works too: see \`arka agents\`.`;
  throw new Refusal('no_engine', `no engine is set up${absent}`, hint);
}
