import { join } from 'node:path';
import { readLog } from '../../src/base/files/event-log.ts';
import type { LoggedEvent } from '../../src/runs/record/run-events.ts';
import { RARE_WORD, runId } from './data.ts';
import { failedDelivery, untilAsking, withAskingRuns } from './engines.ts';
import { againstNode, type Bench, besideNode, median, milliseconds, repeat, type Target, upTo10k } from './report.ts';

const CHAT = 'telegram 100000';
const PUSH = `session push ${CHAT} user Is staging green?`;

const atAnySize = (ratio: number): Target => ({ text: '≤ 2×', met: ratio <= 2 });

/** The commands that have a target. */
export async function judgeCommands({ home, report, scaled }: Bench): Promise<void> {
  async function judge(name: string, line: string, target: (ratio: number) => Target, before?: string): Promise<void> {
    const { ratio, text } = await besideNode(home, scaled(25), async () => {
      if (before) await home.run(before.split(' '));
      return (await home.run(line.split(' '))).ms;
    });
    report.judge(`\`${name}\``, text, target(ratio));
  }

  report.add('Other figures', '`node -e 0`', milliseconds(median(await repeat(scaled(25), () => home.bareNode()))));
  await judge('session push', PUSH, atAnySize);
  await judge('session context', `session context ${CHAT}`, atAnySize);
  await judge('session resume', `session resume ${CHAT}`, atAnySize);
  await judge('session reset', `session reset ${CHAT}`, atAnySize, PUSH);
  await judge('session list', 'session list', (ratio) => ({
    text: '≤ 2× at 10, ≤ 4.5× at 10,000',
    met: upTo10k(home, ratio <= (home.chats <= 10 ? 2 : 4.5)),
  }));
  await judge('heartbeat status', 'heartbeat status', (ratio) => ({
    text: '≤ 2.5× at 10,000',
    met: upTo10k(home, ratio <= 2.5),
  }));

  const { ratio, text } = await besideNode(home, scaled(15), async () => {
    const { stdout, startedAt } = await home.run(['subagent', 'spawn', 'Say ok', '--json']);
    const { id } = JSON.parse(stdout);
    await home.run(['subagent', 'wait', id]);
    const output = [...readLog<LoggedEvent>(join(home.subagents, `${id}.log`))].find(({ type }) => type === 'text');
    return (output?.ts ?? Number.NaN) * 1000 - startedAt;
  });
  report.judge('Spawn to first output in the log', text, { text: '≤ 8×', met: ratio <= 8 });
}

/** Every other command. They go in an order in which each leaves what the next one needs. */
export async function timeCommands({ home, report, scaled }: Bench): Promise<void> {
  const times = new Map<string, { ms: number; bare: number }[]>();
  async function time(name: string, rest = '', codes?: number[]): Promise<string> {
    const bare = await home.bareNode();
    const { ms, stdout } = await home.run(`${name} ${rest}`.trim().split(' '), {}, codes);
    times.set(name, [...(times.get(name) ?? []), { ms, bare }]);
    return stdout;
  }

  await withAskingRuns(home, async (startAsking) => {
    await repeat(scaled(3), async () => {
      for (const name of ['--version', '--help', 'tui', 'session status', 'subagent list', 'subagent status'])
        await time(name);
      await time('ask', 'Is staging green?');
      await time('session search', RARE_WORD);
      await time('session export', 'slack 100001');
      await home.run(['session', 'reset', 'cli', 'default']);
      await time('session undo', 'cli default');
      await time('session prompt', 'cli default Well?');
      await time('session set', 'cli default --title Notes');
      for (const verb of ['pause', 'unpause', 'delete']) await time(`session ${verb}`, 'cli default');
      await time('session prune', '--older-than 400d');
      for (const name of ['agents list', 'usage', 'webhook outbox']) await time(name);

      await time('subagent logs', runId(0));
      await time('subagent resume', runId(0));
      const { id } = JSON.parse(await time('subagent spawn', 'Say ok --json'));
      await home.run(['subagent', 'wait', id]);
      await time('subagent wait', id);
      await time('subagent delete', id);
      await time('subagent prune', '--older-than 400d');
      const live = await startAsking();
      await time('subagent extend', `${live} 1m`);
      await time('subagent send', `${live} Be brief`);
      for (const answer of ['approve', 'deny']) {
        await time(`subagent ${answer}`, live);
        await untilAsking(home, live);
      }
      await time('subagent cancel', live);

      await time('webhook init');
      await time('webhook serve', '--background');
      for (const verb of ['status', 'test', 'log']) await time(`webhook ${verb}`);
      await time('webhook replay', await failedDelivery(home));
      await time('webhook stop');

      await time('routines add', 'hourly Say ok --name extra');
      for (const verb of ['disable', 'enable', 'run', 'remove']) await time(`routines ${verb}`, 'extra');
      await time('routines serve', '--background');
      for (const verb of ['stop', 'list']) await time(`routines ${verb}`);
      await time('routines install', '', [1]);

      await time('background agent', 'tasks');
      for (const name of ['background processes', 'mcp list', 'heartbeat ping', 'heartbeat history']) await time(name);
      for (const verb of ['list', 'doctor']) await time(`skills ${verb}`);
      for (const verb of ['inspect', 'run']) await time(`skills ${verb}`, 'hello');
      await time('doctor', '', [0, 1]);
      await time('completions', 'bash');
    });
  });
  for (const [name, pairs] of times) report.add('Commands', `\`${name}\``, againstNode(pairs).text);
}
