import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Readable } from 'node:stream';
import type { AnyMessage, Stream } from '@agentclientprotocol/sdk/unstable';
import { mebibytes } from '../../../base/limits.ts';
import { orUndefined } from '../../../base/refusal.ts';
import { EngineFailure, quotedCause } from '../engine.ts';

// Not the SDK's own reader, which silently skips lines that are not messages, so a wrong command would just hang.

const MESSAGE_CHARS: number = 32 * 1024 * 1024;
/** How much other output, such as a banner or log lines, is tolerated between two messages. */
const STRAY_CHARS = 20_000;
/** After printing something else first, a program has this long to show that it speaks the protocol. */
const BANNER_MS = 5000;

/** The updates that Arka uses. Others are dropped, as the SDK logs to our stderr about kinds that it does not know. */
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
  const value = orUndefined(() => JSON.parse(line));
  return value?.jsonrpc === '2.0' ? value : undefined;
}

function isUnused(message: AnyMessage): boolean {
  if (!('method' in message) || message.method !== 'session/update') return false;
  const params = message.params as { update?: { sessionUpdate?: string } } | undefined;
  return !USED_UPDATES.test(params?.update?.sessionUpdate ?? '');
}

export function notProtocolFailure(name: string, line: string): EngineFailure {
  return new EngineFailure(`${name} printed something that is not the Agent Client Protocol${quotedCause(line)}`);
}

interface WireListener {
  /** Gets each line that is not a message, once the program has sent a message. */
  onLog(line: string): void;
  onNotProtocol(failure: EngineFailure): void;
}

/** The messages to and from a program. */
export class Wire {
  readonly stream: Stream;
  /** Whether it has sent any message. */
  hasSpoken = false;
  /** The first line since the last message that was not a message. */
  stray: string | undefined;
  #banner: NodeJS.Timeout | undefined;

  constructor(
    { stdin, stdout }: ChildProcessWithoutNullStreams,
    private readonly name: string,
    private readonly listener: WireListener,
  ) {
    const incoming = this.#messagesIn(stdout);
    this.stream = {
      readable: new ReadableStream({
        async pull(queue): Promise<void> {
          const { done, value } = await incoming.next();
          if (done) queue.close();
          else queue.enqueue(value);
        },
      }),
      writable: new WritableStream({ write: (message): void => void stdin.write(`${JSON.stringify(message)}\n`) }),
    };
  }

  async *#messagesIn(output: Readable): AsyncGenerator<AnyMessage> {
    let strayChars = 0;
    for await (const line of linesOf(output, this.name)) {
      const message = messageIn(line);
      if (message) {
        this.hasSpoken = true;
        this.stray = undefined;
        strayChars = 0;
        clearTimeout(this.#banner);
        if (!isUnused(message)) yield message;
        continue;
      }
      strayChars += line.length + 1;
      // A message that is cut or garbled may be the answer that we wait for.
      if (strayChars > STRAY_CHARS || /^\{\s*"jsonrpc"/.test(line)) throw notProtocolFailure(this.name, line);
      if (line.trim()) this.#takeStray(line);
    }
  }

  #takeStray(line: string): void {
    this.stray ??= line;
    if (this.hasSpoken) this.listener.onLog(line);
    else
      this.#banner ??= setTimeout(
        () => this.listener.onNotProtocol(notProtocolFailure(this.name, line)),
        BANNER_MS,
      ).unref();
  }
}
