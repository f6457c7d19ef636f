// Measures the built webhook on loopback: npx tsx test/webhook/throughput.ts
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { json } from 'node:stream/consumers';

const [CLIENTS, WARM_UP, REQUESTS, ROUNDS] = [16, 200, 1000, 3];
const TOKEN = 'benchmark-token';

async function post(url: string, chat_id: number) {
  const outgoing = request(url, { method: 'POST', headers: { 'x-arka-token': TOKEN } });
  const [response] = await once(outgoing.end(JSON.stringify({ chat_id, text: 'Is staging green?' })), 'response');
  const reply = await json(response);
  if (reply.output !== 'ok') throw new Error(JSON.stringify(reply));
}

async function rateOf(url: string, requests: number) {
  const start = performance.now();
  let left = requests;
  const client = async (_: unknown, chat: number) => {
    while (left-- > 0) await post(url, chat);
  };
  await Promise.all(Array.from({ length: CLIENTS }, client));
  return Math.round(requests / ((performance.now() - start) / 1000));
}

for (const chats of [0, 10_000]) {
  const home = mkdtempSync(join(tmpdir(), 'arka-bench-'));
  mkdirSync(join(home, 'message-sessions'));
  for (let id = 0; id < chats; id++) {
    const session = { key: `old:${id}`, turns: [{ role: 'user', text: 'hi' }] };
    writeFileSync(join(home, `message-sessions/old_${id}.json`), JSON.stringify(session));
  }
  const settings = { WEBHOOK_ENABLED: '1', WEBHOOK_TOKEN: TOKEN, WEBHOOK_PORT: '0', AGENT_COMMAND: 'echo ok' };
  const server = spawn(process.execPath, [resolve(process.env.ARKA_DIST ?? 'dist', 'arka.js'), 'webhook', 'serve'], {
    env: { HOME: home, CONFIG_DIR: home, CACHE_DIR: home, ...settings },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const ended = once(server, 'exit');
  try {
    const [url] = /http\S+/.exec(String(await once(server.stdout, 'data')));
    await rateOf(url, WARM_UP);
    const rates = [];
    for (let round = 0; round < ROUNDS; round++) rates.push(await rateOf(url, REQUESTS));
    console.log(`${chats} stored chats: ${rates.join(', ')} requests/s`);
  } finally {
    server.kill();
    await ended;
    rmSync(home, { recursive: true });
  }
}
