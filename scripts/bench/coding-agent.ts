import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { client, ndJsonStream, PROTOCOL_VERSION } from '@agentclientprotocol/sdk';
import { shellWord } from '../../src/base/text.ts';
import { clock, type Home } from './home.ts';
import { type Bench, median, milliseconds, percentile, repeat } from './report.ts';
import { withDashboard } from './screen.ts';

const SCRIPTED_AGENT = resolve('test/agents/acp/scripted-agent.mjs');

/** Has a client that is already running start the agent and prompt it. Gives the time at which it began. */
async function promptDirectly(home: Home, script: string): Promise<number> {
  const child = spawn(process.execPath, [SCRIPTED_AGENT, script], { env: home.env });
  const startedAt = clock();
  const stream = ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream);
  await client({ name: 'bench' }).connectWith(stream, async (agent) => {
    await agent.request('initialize', { protocolVersion: PROTOCOL_VERSION });
    const { sessionId } = await agent.request('session/new', { cwd: home.root, mcpServers: [] });
    await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: 'Hello' }] });
  });
  child.stdin.end();
  await once(child, 'exit');
  return startedAt;
}

/** How much later an agent has its prompt through Arka than without, and how soon its steps are painted. */
export async function timeCodingAgent({ home, report, scaled }: Bench): Promise<void> {
  const [script, heard] = [join(home.root, 'script.json'), join(home.root, 'heard')];
  const folder = join(home.config, 'agents');
  const command = [process.execPath, SCRIPTED_AGENT, script].map(shellWord).join(' ');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'coder.md'), `---\nacp: ${JSON.stringify(command)}\n---\n`);
  writeFileSync(script, JSON.stringify({ turns: [['Done.']] }));

  const untilPrompted = async (start: Promise<number>): Promise<number> => {
    const startedAt = await start;
    const { at } = JSON.parse(readFileSync(heard, 'utf8').trim().split('\n').at(-1) ?? '');
    rmSync(heard);
    return at - startedAt;
  };
  const through = (...args: string[]): Promise<number> =>
    untilPrompted(home.run([...args, '--agent', 'coder', 'Hello']).then(({ startedAt }) => startedAt));
  const rounds = await repeat(scaled(15), async () => ({
    direct: await untilPrompted(promptDirectly(home, script)),
    ask: await through('ask'),
    spawn: await through('subagent', 'spawn', '--sync'),
  }));
  for (const way of ['ask', 'spawn'] as const) {
    const added = median(rounds.map((round) => round[way] - round.direct));
    report.judge(`Added to an ACP agent's start by \`${way}\``, milliseconds(added), {
      text: '< 100 ms',
      met: added < 100,
    });
  }

  writeFileSync(script, JSON.stringify({ turns: [[{ stepEvery: 130 }]] }));
  await withDashboard(home, async (screen) => {
    const { id } = await home.json<{ id: string }>(['subagent', 'spawn', '--agent', 'coder', 'Take steps']);
    await screen.shownAt('1/3 running');
    screen.terminal.press('2', 'g');
    await screen.shownAt(`Sub-agent ${id}`);
    const delays = await repeat(scaled(40), () => screen.ageOfNextStamp());
    const delay = percentile(delays, 0.95);
    report.judge("An ACP agent's step to paint, p95", milliseconds(delay), { text: '≤ 100 ms', met: delay <= 100 });
  });
  await home.settle();
  rmSync(folder, { recursive: true });
}
