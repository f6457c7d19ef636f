import { isAbsolute, parse } from 'node:path';
import { explainInFull } from '../../base/refusal.ts';
import { masked, maskedDeep } from '../../base/secrets.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { Agent, EngineOf } from '../agent.ts';
import { fileNamed, usable } from '../files/agent-store.ts';
import type { ToolAccess } from '../tools/tool.ts';
import { Meter, type Spender } from '../usage/meter.ts';
import { EngineFailure, type EngineRequest, exitCodeOf, wasTooLong } from './engine.ts';
import { FISH_AGENT } from './fish-engine.ts';
import { maskEvents } from './mask-events.ts';
import { inWorkFolder, type Program, type ProgramSetup } from './program-engine.ts';
import { programSetup } from './program-setup.ts';
import { answerWithProgramOrRunner } from './runner/runner.ts';

type AgentRequest = Omit<EngineRequest, 'meter'> & { spender: Spender };

/** A command with a key in it was not stored, so it is read from where it was set. */
async function commandOf(settings: Settings, engine: EngineOf<'command' | 'acp'>): Promise<string> {
  const { kind, source, command } = engine;
  if (command !== undefined) return command;
  const file = isAbsolute(source) ? await fileNamed(settings, parse(source).name) : undefined;
  const found = file ? usable(file)[kind] : settings.variables.text(source);
  if (found === undefined)
    throw new EngineFailure(`the command that this work was started with is gone from ${source}`);
  return found;
}

async function dispatch(settings: Settings, agent: Agent, request: EngineRequest): Promise<void> {
  const { engine } = agent;
  if (engine.kind === 'model') {
    const [{ restoreChoice }, { runModel }] = await Promise.all([
      import('./restore-choice.ts'),
      import('./model/run-model.ts'),
    ]);
    return runModel(settings, restoreChoice(settings, engine, agent.reason), request);
  }
  const setup = programSetup(settings, agent, request.cwd);
  // A program's usage is unknown, but the call is still recorded.
  const answerWith = (program: Omit<Program, keyof ProgramSetup>): Promise<void> =>
    request.meter.record({ provider: engine.kind }, () => answerWithProgramOrRunner({ ...program, ...setup }, request));
  if (engine.kind === 'fish') return answerWith(FISH_AGENT);
  const command = await commandOf(settings, engine);
  if (engine.kind === 'command') return answerWith({ name: engine.source, file: '/bin/sh', args: ['-c', command] });
  const { runAcp } = await import('./acp/run-acp.ts');
  const acpAgent = { name: agent.label, command, model: engine.model };
  return inWorkFolder(setup, (cwd) => runAcp(settings, { ...acpAgent, setup: { ...setup, cwd } }, request));
}

/** Adds the agent's MCP servers, and masks secrets in approval requests. A guest gets no tools at all. */
function toolsFor({ secrets }: Settings, agent: Agent, access: ToolAccess | undefined): ToolAccess | undefined {
  if (!access || agent.guest) return undefined;
  const { approve } = access;
  return {
    ...access,
    mcp: [...new Set([...(agent.mcp ?? []), ...(access.mcp ?? [])])],
    approve: approve && ((asked): ReturnType<typeof approve> => approve(maskedDeep(asked, secrets))),
  };
}

/**
 * Has an agent answer, as `text` events. Secrets are masked in its events, approval requests and errors. It throws only
 * EngineFailure, and after an abort only once the engine has stopped.
 */
export async function runAgent(settings: Settings, agent: Agent, request: AgentRequest): Promise<void> {
  const { secrets } = settings;
  const { emit, flush } = maskEvents(secrets, request.emit);
  const tools = toolsFor(settings, agent, request.tools);
  try {
    const meter = new Meter(settings, request.spender, emit);
    await dispatch(settings, agent, { ...request, ...instructionsFor(agent, request.guidance), emit, tools, meter });
  } catch (error) {
    const cause = request.signal.aborted ? request.signal.reason : error;
    throw new EngineFailure(masked(explainInFull(cause), secrets), exitCodeOf(cause), wasTooLong(cause));
  } finally {
    flush();
  }
}

/** What an agent is told before any turn. `guidance` is what the chat adds. */
export function instructionsFor(agent: Agent, guidance?: string): Pick<EngineRequest, 'instructions' | 'guidance'> {
  const memory = agent.memory && `What the person has asked you to remember:\n${agent.memory}`;
  const joined = (...texts: (string | undefined)[]): string | undefined =>
    texts.filter(Boolean).join('\n\n') || undefined;
  // For a model the notes go in `guidance`, since `instructions` would replace the default system message.
  return agent.engine.kind === 'model'
    ? { instructions: agent.instructions, guidance: joined(memory, guidance) }
    : { instructions: joined(agent.instructions, memory) };
}
