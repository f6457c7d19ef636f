import { maskedDeep, StreamMask } from '../../base/secrets.ts';
import type { EngineEvent } from '../events.ts';

type Emit = (event: EngineEvent) => void;

/** Masks secrets in events, even one that is split across two pieces of text. Call `flush` after the last event. */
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
      passOn(maskedDeep(event, secrets, ['type']));
    }
  };
  return { emit, flush };
}
