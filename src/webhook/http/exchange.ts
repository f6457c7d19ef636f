import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Connection } from '../inbox/settle.ts';

const RETRY_AFTER_SECONDS = 5;
/** A client that reads nothing of its response for this long counts as gone. */
const STALLED_MS = 5000;

export interface Reply {
  status: number;
  body: object;
  retryAfter?: number;
}

/** One request and its response. */
export class Exchange implements Connection {
  #afterResponse?: (wentOut: boolean) => Promise<void>;

  constructor(
    readonly request: IncomingMessage,
    private readonly response: ServerResponse,
  ) {}

  isConnected(): boolean {
    return this.request.socket.writable;
  }

  afterResponse(then: (wentOut: boolean) => Promise<void>): void {
    this.#afterResponse = then;
  }

  async send({ status, body, retryAfter = RETRY_AFTER_SECONDS }: Reply, closing: boolean): Promise<void> {
    const { response } = this;
    const bytes = Buffer.from(JSON.stringify(body));
    if (status === 429) response.setHeader('Retry-After', retryAfter);
    if (status === 401) response.setHeader('WWW-Authenticate', 'Bearer');
    if (closing || status === 408 || status === 429) response.setHeader('Connection', 'close');
    response.writeHead(status, { 'Content-Type': 'application/json; charset=utf-8', 'Content-Length': bytes.length });
    const wentOut = this.isConnected() && (await this.#write(bytes));
    // On failure the message stays in the inbox, and `mendInbox` recovers it later.
    await this.#afterResponse?.(wentOut).catch(() => {});
  }

  #write(bytes: Buffer): Promise<boolean> {
    const { socket } = this.request;
    return new Promise((resolve) => {
      const ended = (): void => {
        socket.off('close', ended);
        resolve(!socket.destroyed && !socket.errored);
      };
      socket.once('close', ended);
      this.response.setTimeout(STALLED_MS).end(bytes, ended);
    });
  }
}
