import { expect, onTestFinished, test } from 'vitest';
import { usageReport } from '../../../src/agents/usage/report.ts';
import { chatOf } from '../../../src/chats/chat.ts';
import { readWholeTranscript } from '../../../src/chats/transcript/transcript.ts';
import { makeHome, untilFile } from '../../helpers/home.ts';
import { startProvider } from '../../helpers/provider.ts';
import { runsOf, untilAtRest, workersOf } from '../at-rest.ts';
import { filesIn } from '../changes.ts';
import { PATIENCE } from '../scale.ts';
import { command, cutThePower, playSteps } from './cut.ts';
import { Disk } from './disk.ts';

test('after a power cut the queue goes on, and each run tells its chat once', PATIENCE, async () => {
  const home = makeHome({ AGENT_COMMAND: 'sh engine', SUBAGENT_MAX: '1' });
  // Until the cut, the first run holds the only slot for as long as the test wants.
  home.write('engine', `[ -z "$DISK_REQUESTS" ] || ${untilFile('go')}; tail -n 1`);
  const disk = new Disk(home.root);
  const tasks = ['first', 'second'];
  for (const task of tasks) {
    await command(
      home,
      disk,
      'subagent',
      'spawn',
      task,
      '--queue',
      '--session-channel',
      'cli',
      '--session-chat-id',
      'a',
    )();
    disk.acknowledge();
  }
  home.write('go', '');
  for (const { id } of runsOf(home)) await command(home, disk, 'subagent', 'wait', id)();
  await expect.poll(() => workersOf(home)).toEqual([]);
  disk.acknowledge();

  await cutThePower('Queue', { home, disk, usual: 12 }, async (acknowledged) => {
    await untilAtRest(home);
    const runs = runsOf(home).reverse();
    expect(runs.map(({ task }) => task)).toBeOneOf([tasks.slice(0, acknowledged), tasks.slice(0, acknowledged + 1)]);
    const { turns } = readWholeTranscript(home.context(), chatOf('cli', 'a'));
    for (const { id, task, outcome, result } of runs) {
      const told = turns.filter(({ run_id }) => run_id === id);
      const isLost = outcome && acknowledged <= tasks.length;
      expect({ outcome, result, told }).toMatchObject(
        isLost ? { outcome: 'lost', told: [{ role: 'system' }] } : { result: task, told: [{ text: task }] },
      );
    }
  });
});

test('a power cut keeps the cost of each answered call, and the files that it wrote', PATIENCE, async () => {
  const provider = await startProvider([
    'ok',
    { calls: [['edit_file', { path: 'old', old_text: 'one', new_text: 'ONE' }]] },
    { calls: [['write_file', { path: 'deep/new', content: 'two' }]] },
    'ok',
  ]);
  onTestFinished(provider.close);
  const home = makeHome({ ...provider.env, MODEL_PRICES: 'test-model=10000/0' });
  home.write('work/old', 'one');
  const disk = new Disk(home.root);
  const cwd = `${home.root}/work`;
  const ask = (chat: string) => () =>
    home.run(['ask', 'Go', '--chat-id', chat, '--allow', 'write'], { env: disk.env, cwd });
  const isWhole = await playSteps(disk, [ask('a'), ask('b')], () => ({
    old: filesIn(cwd).old,
  }));
  expect(filesIn(cwd)).toEqual({ old: 'ONE', 'deep/new': 'two' });

  await cutThePower('Usage and file tools', { home, disk, usual: 30 }, (acknowledged) => {
    isWhole(acknowledged);
    const rows = usageReport(home.context(), { by: 'chat', limit: 9 }).rows;
    const costs = Object.fromEntries(rows.map(({ name, cost }) => [name, cost]));
    expect(costs).toMatchObject([{}, { 'cli:a': 1 }, { 'cli:a': 1, 'cli:b': 3 }][acknowledged]);
    if (acknowledged === 2) expect(filesIn(cwd)['deep/new']).toBe('two');
  });
});
