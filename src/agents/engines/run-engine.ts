import { explainInFull } from '../../base/refusal.ts';
import { masked, StreamMask } from '../../base/secrets.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { ApprovalRequest } from '../../gates/approval.ts';
import type { Agent, EngineOf } from '../agent.ts';
import type { EngineEvent } from '../events.ts';
import { type Engine, EngineFailure, type EngineRequest, exitCodeOf, type ToolAccess } from './engine.ts';
import { FISH_AGENT } from './fish-engine.ts';
import { answerWithProgram } from './program-engine.ts';
import { inRoom } from './room.ts';

function commandOf(settings: Settings, { source, command }: EngineOf<'command' | 'acp'>): string {
  const found = command ?? settings.variables.text(source);
  if (found === undefined) throw new EngineFailure(`${source}, which this work was started with, is no longer set`);
  return found;
}

export async function dispatch(settings: Settings, agent: Agent, request: EngineRequest): Promise<void> {
  const { engine } = agent;
  if (engine.kind === 'model') {
    const [{ restoreChoice }, { runModel }] = await Promise.all([
      import('./restore-choice.ts'),
      import('./model/run-model.ts'),
    ]);
    return runModel(settings, restoreChoice(settings, engine, agent.reason), request);
  }
  return inRoom(settings, agent, request.cwd, (room) => {
    if (engine.kind === 'fish') return answerWithProgram({ ...FISH_AGENT, ...room }, request);
    const args = ['-c', commandOf(settings, engine)];
    return answerWithProgram({ name: engine.source, file: '/bin/sh', args, ...room }, request);
  });
}

/**
 * Has an agent answer, as `text` events. No key or token is in anything that it emits, asks or throws. Throws only
 * EngineFailure, when there is no whole answer; after an abort, only once the engine has stopped.
 */
export function runAgent(settings: Settings, agent: Agent, request: EngineRequest): Promise<void> {
  const { instructions, mcp, guest } = agent;
  const run: Engine['run'] = (safe) => dispatch(settings, agent, safe);
  const access = guest ? undefined : request.tools;
  const tools = access && { ...access, mcp: [...new Set([...(mcp ?? []), ...(access.mcp ?? [])])] };
  return runEngine(settings, { run }, { ...request, instructions, tools });
}

/** @deprecated Use `runAgent`. */
export async function runEngine(
  settings: Settings,
  engine: Pick<Engine, 'run'>,
  request: EngineRequest,
): Promise<void> {
  const { secrets } = settings;
  const maskFields = <T extends EngineEvent | ApprovalRequest>(value: T): T =>
    JSON.parse(JSON.stringify(value), (key, field) =>
      typeof field === 'string' && key !== 'type' ? masked(field, secrets) : field,
    );
  const streams = { text: new StreamMask(secrets), stderr: new StreamMask(secrets) };
  const emitText = (type: keyof typeof streams, text: string): void => {
    if (text) request.emit({ type, text });
  };
  const flush = (): void => {
    for (const type of ['text', 'stderr'] as const) emitText(type, streams[type].flush());
  };
  const emit = (event: EngineEvent): void => {
    if (event.type === 'text' || event.type === 'stderr') {
      emitText(event.type, streams[event.type].push(event.text));
    } else {
      flush();
      request.emit(maskFields(event));
    }
  };
  const approve = request.tools?.approve;
  const tools: ToolAccess | undefined = request.tools && {
    ...request.tools,
    approve: approve && ((asked) => approve(maskFields(asked))),
  };
  try {
    await engine.run({ ...request, emit, tools });
  } catch (error) {
    const cause = request.signal.aborted ? request.signal.reason : error;
    throw new EngineFailure(masked(explainInFull(cause), secrets), exitCodeOf(cause));
  } finally {
    flush();
  }
}
