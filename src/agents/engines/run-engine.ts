import { isAbsolute, parse } from 'node:path';
import { explainInFull } from '../../base/refusal.ts';
import { masked } from '../../base/secrets.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { Agent, EngineOf } from '../agent.ts';
import { fileNamed, usable } from '../files/agent-store.ts';
import type { ToolAccess } from '../tools/tool.ts';
import { Meter, type Spender } from '../usage/meter.ts';
import { EngineFailure, type EngineRequest, exitCodeOf, wasTooLong } from './engine.ts';
import { FISH_AGENT } from './fish-engine.ts';
import { maskEvents, maskFields } from './mask-events.ts';
import type { Program } from './program-engine.ts';
import { inRoom, type Room } from './room.ts';
import { answerWhereQuickest } from './runner/runner.ts';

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
  return inRoom(settings, agent, request.cwd, async (room) => {
    // What a program spends is not known, and the record says so.
    const answerWith = (program: Omit<Program, keyof Room>): Promise<void> =>
      request.meter.record({ provider: engine.kind }, () => answerWhereQuickest({ ...program, ...room }, request));
    if (engine.kind === 'fish') return answerWith(FISH_AGENT);
    const command = await commandOf(settings, engine);
    if (engine.kind === 'command') return answerWith({ name: engine.source, file: '/bin/sh', args: ['-c', command] });
    const { runAcp } = await import('./acp/run-acp.ts');
    return runAcp(settings, { name: agent.label, command, model: engine.model, room }, request);
  });
}

/**
 * Has an agent answer, as `text` events. No key or token is in anything that it emits, asks or throws. Throws only
 * EngineFailure, when there is no whole answer; after an abort, only once the engine has stopped.
 */
export function runAgent(settings: Settings, agent: Agent, request: AgentRequest): Promise<void> {
  const { mcp, guest } = agent;
  const access = guest ? undefined : request.tools;
  const tools = access && { ...access, mcp: [...new Set([...(mcp ?? []), ...(access.mcp ?? [])])] };
  return runMasked(settings, agent, { ...request, ...toldTo(agent, request.guidance), tools });
}

async function runMasked(settings: Settings, agent: Agent, request: AgentRequest): Promise<void> {
  const { secrets } = settings;
  const { emit, flush } = maskEvents(secrets, request.emit);
  const approve = request.tools?.approve;
  const tools: ToolAccess | undefined = request.tools && {
    ...request.tools,
    approve: approve && ((asked) => approve(maskFields(asked, secrets))),
  };
  try {
    await dispatch(settings, agent, { ...request, emit, tools, meter: new Meter(settings, request.spender, emit) });
  } catch (error) {
    const cause = request.signal.aborted ? request.signal.reason : error;
    throw new EngineFailure(masked(explainInFull(cause), secrets), exitCodeOf(cause), wasTooLong(cause));
  } finally {
    flush();
  }
}

/** What an agent is told before any turn. `guidance` is what the chat adds. */
export function toldTo(agent: Agent, guidance?: string): Pick<EngineRequest, 'instructions' | 'guidance'> {
  const memory = agent.memory && `What the person has asked you to remember:\n${agent.memory}`;
  const joined = (...texts: (string | undefined)[]): string | undefined =>
    texts.filter(Boolean).join('\n\n') || undefined;
  // A model with no instructions of its own keeps the usual ones beside the notes.
  return agent.engine.kind === 'model'
    ? { instructions: agent.instructions, guidance: joined(memory, guidance) }
    : { instructions: joined(agent.instructions, memory) };
}
