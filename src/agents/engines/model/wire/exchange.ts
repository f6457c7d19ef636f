import type { Readable } from 'node:stream';
import { mebibytes } from '../../../../base/limits.ts';
import type { Settings } from '../../../../base/settings/settings.ts';
import { type HttpResponse, send, textOf } from './http.ts';
import { asEventStream } from './whole-completion.ts';

const ERROR_CHARS = 16_000;
const START_BYTES = 2000;
const DONE_LINE = /\ndata: ?\[DONE\]/;
const FINISH_REASON = /"finish_reason": ?"\w/;
/** How long a stream may stay open and silent once its answer is whole. Only the usage can still come. */
const LINGER_MS = 2000;
/** More than any whole answer. The libraries would keep a line that never ends until memory ran out. */
const MOST_EMPTY_BYTES = 32 * 1024 * 1024;

/** A provider answered with an HTTP error. */
export class Rejection extends Error {
  constructor(
    readonly status: number,
    readonly headers: HttpResponse['headers'],
    readonly body: string,
  ) {
    super(`status ${status}`);
  }
}

/** One request for a stream. It keeps what the providers' libraries pass over. */
export class Exchange {
  /** Whether the stream ended with `[DONE]`, which some servers send in place of a finish reason. */
  done = false;
  /** The first bytes, which explain a 200 that is no stream at all. */
  start = '';
  /** What has come since the reader last found something of substance, and set this to 0. */
  emptyBytes = 0;

  constructor(
    private readonly settings: Settings,
    private readonly signal: AbortSignal,
  ) {}

  /** A body's pieces. Stopping early leaves the body open. */
  async *piecesOf(body: Readable): AsyncGenerator<Buffer> {
    for await (const piece of body.iterator({ destroyOnReturn: false })) {
      this.emptyBytes += piece.length;
      if (this.emptyBytes > MOST_EMPTY_BYTES) throw new Error(`${mebibytes(MOST_EMPTY_BYTES)} came with no text in it`);
      yield piece;
    }
  }

  async post(address: string, headers: Record<string, string>, body: string): Promise<Readable> {
    const incoming = await send(this.settings, address, { method: 'POST', headers, body, signal: this.signal });
    if (incoming.status < 300) return incoming.body;
    throw new Rejection(incoming.status, incoming.headers, await textOf(incoming, ERROR_CHARS));
  }

  /** As much of `fetch` as the libraries use. A real Response would load Node's second HTTP client. */
  readonly fetch: typeof fetch = async (address, options) => {
    const body = await this.post(String(address), options?.headers as Record<string, string>, String(options?.body));
    return { ok: true, status: 200, headers: [], body: this.#watched(body) } as unknown as Response;
  };

  #watched(body: Readable): ReadableStream<Uint8Array> {
    const pieces: AsyncIterator<Buffer> = asEventStream(this.piecesOf(body));
    let tail = '\n';
    let finished = false;
    let lingering: NodeJS.Timeout | undefined;
    body.on('error', () => {}).on('close', () => clearTimeout(lingering));
    return new ReadableStream({
      pull: async (controller): Promise<void> => {
        const { done, value } = await pieces.next().catch((error: unknown) => {
          // A connection that breaks after the finish reason has lost no text.
          if (!finished) throw error;
          return { done: true, value: undefined } as const;
        });
        if (done) return controller.close();
        this.start ||= value.toString('utf8', 0, START_BYTES);
        tail = tail.slice(-32) + value.toString('latin1');
        controller.enqueue(value);
        finished ||= FINISH_REASON.test(tail);
        this.done = DONE_LINE.test(tail);
        clearTimeout(lingering);
        if ((finished || this.done) && !body.closed) lingering = setTimeout(() => body.destroy(), LINGER_MS).unref();
        if (!this.done) return;
        controller.close();
        // Reading to the end frees the connection for the next step.
        await pieces.return?.();
        body.resume();
      },
    });
  }
}
