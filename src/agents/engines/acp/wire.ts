import type { Readable } from 'node:stream';
import type { AnyMessage, Stream } from '@agentclientprotocol/sdk/unstable';
import { mebibytes } from '../../../base/limits.ts';
import { EngineFailure } from '../engine.ts';
import type { AgentProcess } from './agent-process.ts';
import { quotedCause } from './agent-process.ts';

// The SDK's own reader passes over what is no message without a word, which would leave a wrong command hanging.

const MESSAGE_CHARS: number = 32 * 1024 * 1024;
/** A banner or a stray log line is borne, up to this much between two messages. */
const STRAY_CHARS = 20_000;

/** The updates that Arka shows. The SDK would complain on our stderr of a kind that is newer than it is. */
const USED_UPDATES = /^(agent_message_chunk|tool_call|tool_call_update|plan|usage_update|current_mode_update)$/;

async function* linesOf(output: Readable, name: string): AsyncGenerator<string> {
  let start = '';
  for await (const piece of output.setEncoding('utf8') as AsyncIterable<string>) {
    const lines = piece.split('\n');
    lines[0] = start + lines[0];
    start = lines.pop() ?? '';
    if (start.length > MESSAGE_CHARS)
      throw new EngineFailure(`${name} sent a line of over ${mebibytes(MESSAGE_CHARS)}`);
    yield* lines;
  }
  yield start;
}

function messageIn(line: string): AnyMessage | undefined {
  try {
    const value = JSON.parse(line);
    return value?.jsonrpc === '2.0' ? value : undefined;
  } catch {
    return undefined;
  }
}

function isUnused(message: AnyMessage): boolean {
  if (!('method' in message) || message.method !== 'session/update') return false;
  const params = message.params as { update?: { sessionUpdate?: string } } | undefined;
  return !USED_UPDATES.test(params?.update?.sessionUpdate ?? '');
}

export function rubbishFailure(name: string, line: string): EngineFailure {
  return new EngineFailure(`${name} printed something that is not the Agent Client Protocol${quotedCause(line)}`);
}

/** `onStray` gets each line that is no message, and undefined at each one that is. */
export function wireOf({ child }: AgentProcess, name: string, onStray: (line: string | undefined) => void): Stream {
  async function* messages(): AsyncGenerator<AnyMessage> {
    let strayChars = 0;
    for await (const line of linesOf(child.stdout, name)) {
      const message = messageIn(line);
      strayChars = message ? 0 : strayChars + line.length + 1;
      // A message that is cut or garbled may be the answer that we wait for.
      if (strayChars > STRAY_CHARS || (!message && /^\{\s*"jsonrpc"/.test(line))) throw rubbishFailure(name, line);
      if (message || line.trim()) onStray(message ? undefined : line);
      if (message && !isUnused(message)) yield message;
    }
  }
  const incoming = messages();
  return {
    readable: new ReadableStream({
      async pull(queue): Promise<void> {
        const { done, value } = await incoming.next();
        if (done) queue.close();
        else queue.enqueue(value);
      },
    }),
    writable: new WritableStream({ write: (message): void => void child.stdin.write(`${JSON.stringify(message)}\n`) }),
  };
}
