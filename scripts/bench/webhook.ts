import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import type { WebhookReply, WebhookStatus } from '../../src/webhook/webhook.ts';
import { startProvider } from '../../test/helpers/provider.ts';
import { clock, type Env, type Home, WEBHOOK_TOKEN, withEmptyHome } from './home.ts';
import { type Bench, median, number, repeat } from './report.ts';
import { residentMebibytes } from './resources.ts';

const CLIENTS = 16;

async function post(url: string, chat_id: number): Promise<void> {
  const outgoing = request(url, { method: 'POST', headers: { 'x-arka-token': WEBHOOK_TOKEN } });
  const [response] = await once(outgoing.end(JSON.stringify({ chat_id, text: 'Is staging green?' })), 'response');
  const reply = (await json(response)) as WebhookReply;
  if (reply.output !== 'ok') throw new Error(`The webhook answered ${JSON.stringify(reply)}`);
}

async function requestsPerSecond(url: string, requests: number): Promise<number> {
  const start = clock();
  let left = requests;
  const client = async (_: unknown, chat: number): Promise<void> => {
    while (left-- > 0) await post(url, chat);
  };
  await Promise.all(Array.from({ length: CLIENTS }, client));
  return requests / ((clock() - start) / 1000);
}

export async function startWebhook(home: Home, env?: Env): Promise<string> {
  await home.run(['webhook', 'serve', '--background'], env);
  return (await home.json<WebhookStatus>(['webhook', 'status'])).inbox_url;
}

/** Rounds alternate between this store and an empty one, so that both meet the same load. */
export async function timeWebhook({ home, report, scaled }: Bench): Promise<void> {
  await withEmptyHome(async (empty) => {
    const [url, emptyUrl] = [await startWebhook(home), await startWebhook(empty)];
    const rounds = await repeat(scaled(3) + 1, async () => ({
      rate: await requestsPerSecond(url, scaled(480)),
      emptyRate: await requestsPerSecond(emptyUrl, scaled(480)),
    }));
    const warm = rounds.slice(1);
    const rate = median(warm.map((round) => round.rate));
    const share = (rate / median(warm.map((round) => round.emptyRate))) * 100;
    report.judge('Webhook, 16 clients', `${number(rate)}/s`, { text: '≥ 250 requests/s', met: rate >= 250 });
    report.judge("Webhook, against an empty store's rate", `${number(share)}%`, { text: '≥ 80%', met: share >= 80 });
  });
}

/** The most that the server holds at the end of any round, with a model on loopback that answers at once. */
export async function measureWebhookMemory({ home, report, scaled }: Bench): Promise<void> {
  const provider = await startProvider(() => ({ text: 'ok' }));
  try {
    // A hosted model's name has the price table loaded, and a budget has today's sum read for each message.
    const priced = { OPENAI_MODELS: 'gpt-5.4-mini', DAILY_BUDGET: '1000' };
    const url = await startWebhook(home, { AGENT_COMMAND: '', WEBHOOK_COMMAND: '', ...provider.env, ...priced });
    const { pid } = await home.json<WebhookStatus>(['webhook', 'status']);
    const rounds = await repeat(scaled(5), async () => ({
      rate: await requestsPerSecond(url, scaled(480)),
      size: residentMebibytes(Number(pid)),
    }));
    const size = Math.max(...rounds.map((round) => round.size));
    report.judge("Webhook's memory, with a model", `${number(size)} MiB`, { text: '< 128 MiB', met: size < 128 });
    report.add('Other figures', 'Webhook, with a model', `${number(median(rounds.map((round) => round.rate)))}/s`);
  } finally {
    provider.close();
  }
}
