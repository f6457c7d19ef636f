import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readLog } from '../../src/base/files/event-log.ts';
import { ARKA, type Home, makeHome } from '../helpers/home.ts';
import { needs, needsThat } from '../helpers/needs.ts';
import { GO_TEMPLATE, TRAINED_WINDOW, writeTinyModel } from './tiny-model.ts';

const GREETING = 'Hello from a tiny model.';
const OFFLINE = ['--map-root-user', '--net'];

/** Starts a server in a network of its own, with only loopback, and gives a way to run programs beside it. */
async function startOffline(home: Home, command: string[]) {
  const [unshare, ip] = [needs('unshare'), needs('ip')];
  needsThat(spawnSync(unshare, [...OFFLINE, 'true']).status === 0, 'network namespaces');
  writeTinyModel(join(home.root, 'tiny.gguf'));
  home.write('work/big.txt', 'A line of a file that is far too long for the window.\n'.repeat(500));
  const options = { env: home.env, cwd: join(home.root, 'work') };
  const script = '"$0" link set lo up && echo inside && exec "$@" 2>&1';
  const server = spawn(unshare, [...OFFLINE, 'sh', '-c', script, ip, ...command], { ...options, detached: true });
  onTestFinished(() => void process.kill(-server.pid, 'SIGKILL'));
  let log = '';
  server.stdout.on('data', (text) => (log += text));
  await once(server.stdout, 'data');
  const inside = ['--target', String(server.pid), '--user', '--net', '--preserve-credentials'];
  const run = (...args: string[]) =>
    new Promise<string>((done) => execFile('nsenter', [...inside, ...args], options, (_, out, err) => done(out + err)));
  return { run, arka: (...args: string[]) => run(process.execPath, ARKA, ...args), log: () => log };
}

async function eventsOf(home: Home, arka, task: string) {
  const output = await arka('subagent', 'spawn', task, '--sync', '--json');
  const { id, status, result, error } = JSON.parse(/^\{.*\}$/ms.exec(output)[0]);
  expect([status, error ?? result]).toEqual(['done', GREETING]);
  const events = [...readLog(join(home.subagents, `${id}.log`))];
  return (type: string) => events.filter((event) => event.type === type);
}

test('llama-server streams, calls a tool, overflows, and reuses its cache', { timeout: 120_000 }, async () => {
  const home = makeHome({ OPENAI_BASE_URL: 'http://127.0.0.1:8080/v1', OPENAI_MODELS: 'tiny' });
  const model = join(home.root, 'tiny.gguf');
  const { arka } = await startOffline(home, [
    needs('llama-server'),
    '-m',
    model,
    ...'-c 4096 -np 1 -t 1 --port 8080'.split(' '),
  ]);
  await expect.poll(() => arka('ask', 'hello'), { timeout: 60_000 }).toContain(GREETING);

  const events = await eventsOf(home, arka, 'Read the big file');
  expect(events('text').length).toBeGreaterThan(1);
  expect(events('tool_call')).toMatchObject([{ name: 'read_file' }]);
  expect(events('note')[0].text).toContain('The context was full');
  expect(events('context').at(-1).window).toBe(4096);
  const [first, second] = events('usage');
  expect(second.cached).toBeGreaterThan(first.input * 0.9);
  expect(second.local).toBe(true);
  expect(await arka('ask', '語'.repeat(3000))).toContain('too long');
});

test('Ollama is given a window, keeps the question, and reuses its cache', { timeout: 120_000 }, async () => {
  const home = makeHome({ OLLAMA_HOST: '127.0.0.1:11434', OLLAMA_DEBUG: '1', OLLAMA_NO_CLOUD: '1' });
  const ollama = needs('ollama');
  const { run, arka, log } = await startOffline(home, [ollama, 'serve']);
  home.write('Modelfile', `FROM ./tiny.gguf\nPARAMETER num_thread 1\nTEMPLATE """${GO_TEMPLATE}"""\n`);
  await expect
    .poll(() => run(ollama, 'create', 'tiny', '-f', '../Modelfile'), { timeout: 60_000 })
    .toContain('success');

  const events = await eventsOf(home, arka, 'Read the big file');
  expect(events('text').length).toBeGreaterThan(1);
  expect(events('tool_call')).toMatchObject([{ name: 'read_file' }]);
  expect(events('tool_result')[0].output).toContain('Go on with start_line');
  expect(await run(ollama, 'ps')).toContain(String(TRAINED_WINDOW));
  const [first, second] = events('usage');
  expect(second.input).toBeGreaterThan(first.input);
  const reused = [...log().matchAll(/loading cache slot.* used=(\d+)/g)].map(([, tokens]) => Number(tokens));
  expect(reused.at(-1)).toBeGreaterThan(first.input * 0.9);
  // Three tokens a character here, so the estimate passes it and the server itself must refuse it.
  expect(await arka('ask', '語'.repeat(3900))).toContain('too long');
  expect(log()).not.toContain('truncating input');
});
