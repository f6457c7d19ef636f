import { explainInFull } from '../../base/refusal.ts';
import { masked, StreamMask } from '../../base/secrets.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { ApprovalRequest } from '../../gates/approval.ts';
import type { EngineEvent } from '../events.ts';
import { type Engine, EngineFailure, type EngineRequest, exitCodeOf, type ToolAccess } from './engine.ts';

/** Runs an engine so that no key or token is in anything that it emits, asks or throws. Throws only EngineFailure. */
export async function runEngine(settings: Settings, engine: Engine, request: EngineRequest): Promise<void> {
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
