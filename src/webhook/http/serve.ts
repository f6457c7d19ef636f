import { once, setMaxListeners } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Context } from '../../base/context.ts';
import { markJob } from '../../base/processes/process-tree.ts';
import { keepHeapSmall } from '../../base/processes/small-heap.ts';
import { errorCode, explain, Refusal } from '../../base/refusal.ts';
import { readyToServe } from '../control-webhook.ts';
import { Inbox } from '../inbox/inbox.ts';
import { mendInbox } from '../inbox/mend-inbox.ts';
import { liveContext, registerWebhook } from '../run-server.ts';
import { originOf } from '../webhook.ts';
import { capacityWithin } from './capacity.ts';
import { Exchange } from './exchange.ts';
import { replyTo, type Serving } from './routes.ts';
import { StrangerLog } from './stranger-log.ts';

/** `requestTimeout` covers only receiving the request. It is what ends an oversized upload that never stops. */
const TIMEOUTS = { headersTimeout: 10_000, requestTimeout: 45_000, connectionsCheckingInterval: 1000 };

async function listen(server: Server, host: string, port: number): Promise<string> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const code = errorCode(error);
    const cause = code === 'EADDRINUSE' ? 'the port is in use' : explain(error).message;
    const variable = code === 'EADDRINUSE' || code === 'EACCES' ? 'WEBHOOK_PORT' : 'WEBHOOK_HOST';
    throw new Refusal('conflict', `cannot listen on ${host}:${port}: ${cause}; set another ${variable}`);
  }
  return `${originOf(host, (server.address() as AddressInfo).port)}/v1/inbox`;
}

/** Serves until told to stop. The first signal lets accepted messages be answered, and a second cancels them. */
export async function serveWebhook(first: Context, say: (line: string) => void): Promise<void> {
  const settings = readyToServe(first);
  process.title = 'arka webhook serve';
  const stop = new AbortController();
  const cancel = new AbortController();
  setMaxListeners(0, stop.signal, cancel.signal);
  const stopped = once(stop.signal, 'abort');
  const onSignal = (): void => (stop.signal.aborted ? cancel.abort(new Error('Cancelled.')) : stop.abort());
  process.on('SIGTERM', onSignal).on('SIGINT', onSignal);
  // A closing terminal may send SIGHUP twice, so it never escalates to a cancel.
  process.on('SIGHUP', () => stop.abort());

  const context = liveContext(first);
  const strangers = new StrangerLog(context);
  const capacity = capacityWithin(settings);
  await mendInbox(first);
  const inbox = new Inbox(first, capacity, cancel.signal);
  markJob(inbox.job);
  const serving: Serving = { context, strangers, inbox, stopping: stop.signal };
  const underWay = new Set<Promise<void>>();
  const server = createServer(TIMEOUTS, (request, response) => {
    const exchange = new Exchange(request, response);
    const work = replyTo(exchange, serving)
      .then((reply) => exchange.send(reply, stop.signal.aborted))
      .finally(() => underWay.delete(work));
    underWay.add(work);
  });
  server.maxConnections = capacity.maxConnections;

  const url = await listen(server, settings.host, settings.port);
  // EMFILE fails one accept(), and must not crash the server.
  server.on('error', () => {});
  try {
    const unregister = await registerWebhook(first, url);
    say(`Webhook listening on ${url} (pid ${process.pid})`);
    keepHeapSmall();
    await stopped;
    server.close();
    if (underWay.size > 0) say('Answering the last requests. Signal again to cancel them.');
    while (underWay.size > 0) await Promise.all(underWay);
    await strangers.flush();
    await unregister();
  } finally {
    server.close().closeAllConnections();
  }
}
