import { spawn } from 'node:child_process';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { namesIn } from '../../src/base/files/files.ts';
import { identify } from '../../src/base/processes/process-identity.ts';
import { ARKA, makeHome, NODE, untilFile } from '../helpers/home.ts';
import { needs } from '../helpers/needs.ts';
import { startProvider } from '../helpers/provider.ts';
import { serve, webhookHome } from '../webhook/server.ts';
import { engineChild, killWorker } from './runs.ts';

const hasJobRecord = (home) => namesIn(`${home.cache}/.jobs`).some((name) => !name.endsWith('.new'));

/** It has no variables, no descriptors of ours, no parent and a session of its own. */
const daemon = (file: string) =>
  `env -i setsid -f /bin/sh -c 'sleep 60 & echo $! > "$0"' "$HOME/${file}" <&- >&- 2>&-; ${untilFile(file)}`;

beforeEach(() => void needs('prlimit'));

test.each([
  ['a run', ['subagent', 'spawn', 'work', '--sync']],
  ['an ask', ['ask', 'work']],
])("a daemon that a model's command starts ends with %s", async (_, args) => {
  const provider = await startProvider([{ calls: [['shell', { command: daemon('child') }]] }, 'ok']);
  onTestFinished(provider.close);
  const home = makeHome(provider.env);
  await home.arka(...args, '--allow', 'shell');
  expect((await engineChild(home)).isAlive()).toBe(false);
});

test("a killed run's daemon is ended by the next command, and another run's is left alone", async () => {
  const home = makeHome();
  const start = async (file: string) => {
    const env = { AGENT_COMMAND: `${daemon(file)}; touch ${file}.up; sleep 60` };
    const { id } = JSON.parse((await home.run(['subagent', 'spawn', 'work', '--json'], { env })).stdout);
    await expect.poll(() => home.has(`${file}.up`)).toBe(true);
    return id;
  };
  const [killed, other] = [await start('child'), await start('other')];
  const child = await engineChild(home);
  await killWorker(home, killed);
  expect(child.isAlive()).toBe(true);
  await home.arka('session', 'list');
  expect(child.isAlive()).toBe(false);
  expect(identify(Number(home.read('other')))).toBeDefined();
  await home.arka('subagent', 'cancel', other);
  expect(identify(Number(home.read('other')))).toBeUndefined();
});

test.each(['SIGINT', 'SIGKILL'] as const)(
  "AGENT_COMMAND's daemon does not outlive an ask that gets %s",
  async (signal) => {
    const home = makeHome({ AGENT_COMMAND: `${daemon('child')}; sleep 60` });
    const ask = home.start(['ask', 'work']);
    const child = await engineChild(home);
    await expect.poll(() => hasJobRecord(home)).toBe(true);
    ask.child.kill(signal);
    await ask.done;
    if (signal === 'SIGKILL') await home.arka('session', 'list');
    expect(child.isAlive()).toBe(false);
  },
);

test('what AGENT_COMMAND leaves running stays after an ask that it has answered', async () => {
  const home = makeHome({ AGENT_COMMAND: `${daemon('child')}; echo ok` });
  await home.arka('ask', 'work');
  await home.arka('session', 'list');
  expect((await engineChild(home)).isAlive()).toBe(true);
});

test("a coding agent's daemon ends with an ask", async () => {
  const home = makeHome();
  home.write('config/agents/broken.md', `---\nacp: ${JSON.stringify(daemon('child'))}\n---\n`);
  await home.run(['ask', 'work', '--agent', 'broken']);
  expect((await engineChild(home)).isAlive()).toBe(false);
});

test("a killed ask's MCP server is ended, and the script that shares its process group is not", async () => {
  const provider = await startProvider(['ok']);
  onTestFinished(provider.close);
  const home = makeHome(provider.env);
  const slow = { command: 'sh', args: ['-c', 'echo $$ > child; exec sleep 60'] };
  home.write('config/mcp.json', { mcpServers: { slow } });
  const line = `${NODE} ${ARKA} ask work --mcp slow --allow mcp:slow & echo $! > ask; wait; touch killed; exec sleep 60`;
  const script = spawn('sh', ['-c', line], { env: home.env, cwd: home.root, detached: true, stdio: 'ignore' });
  home.adopt(script.pid);
  const server = await engineChild(home);
  await expect.poll(() => hasJobRecord(home)).toBe(true);
  process.kill(Number(home.read('ask')), 'SIGKILL');
  await expect.poll(() => home.has('killed')).toBe(true);
  await home.arka('session', 'list');
  expect([server.isAlive(), identify(script.pid)]).toEqual([false, expect.anything()]);
});

test("a killed webhook's engine leaves no daemon", async () => {
  const home = webhookHome({ WEBHOOK_COMMAND: `${daemon('child')}; sleep 60` });
  const server = await serve(home);
  server.post({ text: 'hi' }).catch(() => {});
  const child = await engineChild(home);
  server.child.kill('SIGKILL');
  await server.done;
  await home.arka('session', 'list');
  expect(child.isAlive()).toBe(false);
});

test('a program with no variables is no daemon while its parent, a service that the run started, is alive', async () => {
  // It stands for a worker or a service that has inherited the run's resource limit, and has set none of its own.
  const service = `env -i ARKA_START_FOLDER=/ setsid -f /bin/sh -c 'env -i /bin/sh -c "$0" "$1"; :'`;
  const program = `'echo $$ > "$0"; exec sleep 60' "$HOME/child" <&- >&- 2>&-`;
  const home = makeHome({ AGENT_COMMAND: `${daemon('other')}; ${service} ${program}; sleep 60` });
  const id = await home.spawn('work');
  const child = await engineChild(home);
  await home.arka('subagent', 'cancel', id);
  expect([child.isAlive(), identify(Number(home.read('other')))]).toEqual([true, undefined]);
});

test("a service that a run starts outlives it, and so do the service's own programs", async () => {
  const home = webhookHome({
    AGENT_COMMAND: `${NODE} ${ARKA} webhook serve --background && touch up; sleep 60`,
    WEBHOOK_COMMAND: `exec env -i /bin/sh -c 'echo $$ > "$0"; exec sleep 60' "$HOME/child"`,
  });
  home.write('config/.env', `WEBHOOK_TOKEN=${home.env.WEBHOOK_TOKEN}\n`);
  const id = await home.spawn('work');
  await expect.poll(() => home.has('up')).toBe(true);
  home.adopt(Number((await home.json('webhook', 'status')).pid));
  home.start(['webhook', 'test']);
  const engine = await engineChild(home);
  await home.arka('subagent', 'cancel', id);
  expect([(await home.json('webhook', 'status')).running, engine.isAlive()]).toEqual([true, true]);
});
