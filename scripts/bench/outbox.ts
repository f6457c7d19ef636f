import { sleep } from '../../src/base/wait.ts';
import { clock, WEBHOOK_TOKEN } from './home.ts';
import { type Bench, median, milliseconds, repeat } from './report.ts';
import { startWebhook } from './webhook.ts';

/** Long enough for the bridge's request to be waiting in the server. */
const SETTLE_MS = 50;

/** From the start of `session send`, Node's own included, to the response that a waiting bridge gets. */
export async function timeOutbox({ home, report, scaled }: Bench): Promise<void> {
  const url = await startWebhook(home);
  const call = async (path: string, body?: object): Promise<{ messages: { id: string }[] }> => {
    const request = { method: body ? 'POST' : 'GET', headers: { 'x-arka-token': WEBHOOK_TOKEN } };
    const response = await fetch(new URL(path, url), { ...request, body: JSON.stringify(body) });
    return (await response.json()) as { messages: { id: string }[] };
  };
  const times = await repeat(scaled(21), async () => {
    const fetched = call('outbox?source=telegram&wait=25').then(({ messages }) => ({ messages, at: clock() }));
    await sleep(SETTLE_MS);
    const { startedAt } = await home.run(['session', 'send', 'telegram', '100000', 'Your bike is ready.']);
    const { messages, at } = await fetched;
    if (messages.length === 0) throw new Error('The bridge got no message.');
    await call('outbox/ack', { ids: messages.map(({ id }) => id) });
    return at - startedAt;
  });
  const ms = median(times);
  report.judge('`session send` to a waiting bridge', milliseconds(ms), { text: '< 50 ms', met: ms < 50 });
}
