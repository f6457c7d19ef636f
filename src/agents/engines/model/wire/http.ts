import { request as plainRequest } from 'node:http';
import type { Readable } from 'node:stream';
import type { Dispatcher } from 'undici';
import { errorCode, Refusal } from '../../../../base/refusal.ts';
import type { Settings } from '../../../../base/settings/settings.ts';
import { firstSet, isLoopback } from '../account.ts';

// Node 20's own fetch knows no proxy, gives up on a slow model after 300 s, and costs a process some 15 MiB.

const MOST_REDIRECTS = 3;

export interface HttpRequest {
  method: 'GET' | 'POST';
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

export interface HttpResponse {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: Readable;
}

/** The request got no answer at all. */
export class Unreachable extends Error {
  constructor(
    cause: unknown,
    /** The variable that names the proxy on the way. */
    readonly proxy: string | undefined,
  ) {
    super('no connection', { cause });
  }
}

const proxyAgents = new Map<string, Dispatcher>();

function proxyFor(settings: Settings, url: URL): { address: string; variable: string } | undefined {
  const scheme = url.protocol.slice(0, -1);
  const proxy = firstSet(settings, [`${scheme}_proxy`, `${scheme.toUpperCase()}_PROXY`]);
  if (!proxy || isLoopback(url)) return undefined;
  // Undici always leaves names to a SOCKS proxy, which curl calls `socks5h`.
  const address = proxy.value.includes('://') ? proxy.value.replace(/^socks5h:/i, 'socks5:') : `http://${proxy.value}`;
  if (/^(https?|socks5?):/i.test(address) && URL.canParse(address)) return { address, variable: proxy.variable };
  throw new Refusal(
    'invalid',
    `${proxy.variable} is not an http, https or socks5 address`,
    'Write it like http://proxy:3128.',
  );
}

async function throughProxy(
  settings: Settings,
  address: string,
  url: URL,
  outgoing: HttpRequest,
): Promise<HttpResponse> {
  const { EnvHttpProxyAgent, request } = await import('undici');
  const noProxy = firstSet(settings, ['no_proxy', 'NO_PROXY'])?.value ?? '';
  const key = `${address} ${noProxy}`;
  const dispatcher =
    proxyAgents.get(key) ??
    new EnvHttpProxyAgent({ httpProxy: address, httpsProxy: address, noProxy, proxyTunnel: false });
  proxyAgents.set(key, dispatcher);
  const { statusCode, headers, body } = await request(url, {
    ...outgoing,
    dispatcher,
    headersTimeout: 0,
    bodyTimeout: 0,
  });
  return { status: statusCode, headers, body };
}

async function directly(url: URL, { body, signal, ...options }: HttpRequest): Promise<HttpResponse> {
  const request = url.protocol === 'https:' ? (await import('node:https')).request : plainRequest;
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    let answered = false;
    const outgoing = request(url, options, (answer) => {
      answered = true;
      resolve({ status: answer.statusCode ?? 0, headers: answer.headers, body: answer });
    });
    // Node's own `signal` option throws where nothing can catch it, if the abort comes as a response ends.
    signal?.addEventListener('abort', () => outgoing.destroy(), { once: true });
    outgoing.on('error', (error) => {
      // A server may close a kept connection just as it is used again, which says nothing of its health.
      const wasStale = outgoing.reusedSocket && !answered && ['ECONNRESET', 'EPIPE'].includes(errorCode(error) ?? '');
      if (wasStale) resolve(directly(url, { ...options, body, signal }));
      else reject(error);
    });
    outgoing.end(body);
  });
}

/** One request to a provider, with no time limit but its signal's. A key is never sent on to another host. */
export async function send(settings: Settings, address: string, outgoing: HttpRequest): Promise<HttpResponse> {
  let url = new URL(address);
  const proxy = proxyFor(settings, url);
  for (let redirects = 0; ; redirects++) {
    const sending = proxy ? throughProxy(settings, proxy.address, url, outgoing) : directly(url, outgoing);
    const incoming = await sending.catch((error: unknown) => {
      throw new Unreachable(error, proxy?.variable);
    });
    const next = [307, 308].includes(incoming.status) ? URL.parse(String(incoming.headers.location), url.href) : null;
    if (next?.origin !== url.origin || redirects === MOST_REDIRECTS) return incoming;
    incoming.body.resume();
    url = next;
  }
}

/** The start of a body, as text. */
export async function textOf({ body }: HttpResponse, mostChars: number): Promise<string> {
  let text = '';
  const decoder = new TextDecoder();
  for await (const piece of body) {
    text += decoder.decode(piece, { stream: true });
    if (text.length > mostChars) break;
  }
  return text;
}

export function bearer(key: string | undefined): Record<string, string> {
  return key ? { authorization: `Bearer ${key}` } : {};
}
