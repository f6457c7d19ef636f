import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import type { WebhookReply, WebhookStatus } from '../../src/webhook/webhook.ts';
import { ARKA, clock, Home, WEBHOOK_TOKEN } from './home.ts';
import { type Bench, median, milliseconds, number, repeat } from './report.ts';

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

async function startWebhook(home: Home): Promise<string> {
  await home.run(['webhook', 'serve', '--background']);
  return (await home.json<WebhookStatus>(['webhook', 'status'])).inbox_url;
}

/** Rounds alternate between this store and an empty one, so that both meet the same load. */
export async function timeWebhook({ home, report, scaled }: Bench): Promise<void> {
  const empty = new Home(0);
  try {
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
  } finally {
    await empty.remove();
  }
}

export async function timeMcp({ home, report, scaled }: Bench): Promise<void> {
  const client = new Client({ name: 'bench', version: '1' });
  const add = (what: string, ms: number): void => report.add('Other figures', `MCP: ${what}`, milliseconds(ms));
  const timed = async (work: () => Promise<unknown>): Promise<number> => {
    const start = clock();
    await work();
    return clock() - start;
  };
  const server = { command: process.execPath, args: [ARKA, 'mcp', 'serve'], env: home.env, cwd: home.root };
  add('start and connect', await timed(() => client.connect(new StdioClientTransport(server))));
  try {
    const chat = { channel: 'telegram', chat_id: '100000' };
    for (const [name, action, rest] of [
      ['arka_sessions', 'push', { ...chat, role: 'user', text: 'Is staging green?' }],
      ['arka_sessions', 'context', chat],
      ['arka_sessions', 'list', {}],
      ['arka_subagent', 'list', {}],
      ['arka_heartbeat', 'status', {}],
    ] as const) {
      const call = async (): Promise<void> => {
        const { isError, content } = await client.callTool({ name, arguments: { action, ...rest } });
        if (isError) throw new Error(JSON.stringify(content));
      };
      add(`\`${name}\` ${action}`, median(await repeat(scaled(15), () => timed(call))));
    }
  } finally {
    await client.close();
  }
}
