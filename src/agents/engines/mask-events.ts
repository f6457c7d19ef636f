import { masked, StreamMask } from '../../base/secrets.ts';
import type { ApprovalRequest } from '../../gates/approval.ts';
import type { EngineEvent } from '../events.ts';

type Emit = (event: EngineEvent) => void;

export function maskFields<T extends EngineEvent | ApprovalRequest>(value: T, secrets: readonly string[]): T {
  return JSON.parse(JSON.stringify(value), (key, field) =>
    typeof field === 'string' && key !== 'type' ? masked(field, secrets) : field,
  );
}

/** Passes events on without secrets, also one that is split over two pieces of text. Call `flush` after the last. */
export function maskEvents(secrets: readonly string[], passOn: Emit): { emit: Emit; flush(): void } {
  const streams = { text: new StreamMask(secrets), stderr: new StreamMask(secrets) };
  const emitText = (type: keyof typeof streams, text: string): void => {
    if (text) passOn({ type, text });
  };
  const flush = (): void => {
    for (const type of ['text', 'stderr'] as const) emitText(type, streams[type].flush());
  };
  const emit = (event: EngineEvent): void => {
    if (event.type === 'text' || event.type === 'stderr') {
      emitText(event.type, streams[event.type].push(event.text));
    } else {
      flush();
      passOn(maskFields(event, secrets));
    }
  };
  return { emit, flush };
}
