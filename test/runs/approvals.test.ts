import { expect, onTestFinished, test } from 'vitest';
import { ARKA, makeHome, NODE, untilFile } from '../helpers/home.ts';
import { startProvider } from '../helpers/provider.ts';
import { openTerminal } from '../helpers/terminal.ts';

const refusal = (text) => ({ code: 1, stderr: expect.stringContaining(text) });
const shell = (command) => ({ calls: [['shell', { command }]] });

async function modelHome(script, env = {}) {
  const provider = await startProvider(script);
  onTestFinished(provider.close);
  const home = makeHome({ ...provider.env, ...env });
  const untilAsked = async (id, detail) => {
    await expect.poll(() => home.record(id).approval?.detail).toBe(detail);
    return home.record(id).approval.id;
  };
  return { home, provider, untilAsked };
}

test('approve prints the whole request and its folder, and --request answers no later one', async () => {
  const { home, provider, untilAsked } = await modelHome([shell('touch a'), shell('touch b'), 'ok']);
  const id = await home.spawn('work');
  const request = await untilAsked(id, 'touch a');
  expect((await home.run(['subagent', 'resume', id])).stderr).toContain(`--request ${request}`);
  expect(await home.arka('subagent', 'approve', id, '--request', request)).toContain(`touch a\n  in ${home.root}\n`);
  await untilAsked(id, 'touch b');
  for (const answer of ['approve', 'deny']) {
    expect(await home.run(['subagent', answer, id, '--request', request])).toMatchObject(refusal('something else'));
  }
  await home.arka('subagent', 'deny', id, 'Leave b', 'alone');
  await home.arka('subagent', 'wait', id);
  expect([home.has('a'), home.has('b')]).toEqual([true, false]);
  expect(provider.toolOutputs()[1]).toContain('Leave b alone');
  expect(await home.arka('subagent', 'logs', id)).toMatch(/\[approval denied\].*\nLeave b alone/);
});

test.each(['y', 'n'])('on a terminal, approve shows the request first, and takes %s for an answer', async (key) => {
  const { home, untilAsked } = await modelHome([shell('touch a'), 'ok']);
  const id = await home.spawn('work');
  await untilAsked(id, 'touch a');
  const terminal = openTerminal({ command: NODE, args: [ARKA, 'subagent', 'approve', id], env: home.env });
  onTestFinished(terminal.close);
  await terminal.waitFor(/touch a.*Allow this/s);
  expect(home.record(id).approval.approved).toBeUndefined();
  terminal.type(`${key}\r`);
  await terminal.waitFor(key === 'y' ? 'Approved for' : 'still waiting');
  await expect.poll(() => home.has('a')).toBe(key === 'y');
});

test('--always and --allow cover a prefix, but not what is chained to it, nor the next attempt', async () => {
  const steps = ['echo up front', 'git init', 'git init -q', 'git init && touch c'].map(shell);
  const { home, untilAsked } = await modelHome([...steps, 'ok']);
  const id = await home.spawn('work', '--allow', 'shell:echo up');
  await untilAsked(id, 'git init');
  expect(await home.arka('subagent', 'approve', id, '--always')).toContain('commands that start with `git init`');
  await untilAsked(id, 'git init && touch c');
  expect(home.record(id).allow).toEqual(['shell:echo up', 'shell:git init']);
  await home.arka('subagent', 'cancel', id);
  expect((await home.json('subagent', 'resume', id, '--continue')).allow).toBeUndefined();
});

test('a run that waits for approval gives up its slot and its clock, and is first to get a slot back', async () => {
  const { home, untilAsked } = await modelHome([shell('echo asker >> order'), 'ok'], { SUBAGENT_MAX: '1' });
  const program = async (command) =>
    (await home.run(['subagent', 'spawn', 'x', '--queue'], { env: { AGENT_COMMAND: command } })).stdout.split(' ')[1];
  const asker = await home.spawn('work');
  const second = await program(`${untilFile('go')}; echo second >> order`);
  const third = await program('echo third >> order');
  await untilAsked(asker, 'echo asker >> order');
  await expect.poll(() => home.record(second).status).toBe('running');
  const { deadline, approval } = home.record(asker);
  await home.arka('subagent', 'approve', asker);
  await expect.poll(() => home.record(asker).paused?.on).toBe('slot');
  expect(await home.arka('subagent', 'list')).toContain('(waits for a slot)');
  expect(home.record(asker).deadline - home.record(asker).paused.since).toBeCloseTo(deadline - approval.asked, 0);
  home.write('go', '');
  await home.arka('subagent', 'wait', third);
  expect(home.read('order')).toBe('second\nasker\nthird\n');
});

test('a message that was never read ends with its attempt', async () => {
  const { home, provider } = await modelHome([{ until: new Promise(() => {}) }, 'A summary']);
  const id = await home.spawn('work');
  await expect.poll(() => provider.requests.length).toBe(1);
  await home.arka('subagent', 'send', id, 'delete the branch');
  await home.arka('subagent', 'cancel', id);
  expect((await home.run(['subagent', 'resume', id])).stderr).toContain('will not get it');
  await home.arka('subagent', 'resume', id, 'only summarise', '--sync');
  expect(JSON.stringify(provider.requests)).toContain('only summarise');
  expect(JSON.stringify(provider.requests)).not.toContain('delete the branch');
});

test('--allow with a program says that it has no effect, and shows no grant', async () => {
  const home = makeHome({ AGENT_COMMAND: 'cat' });
  const spawned = await home.run(['subagent', 'spawn', 'work', '--allow', 'write', '--sync', '--json']);
  const resumed = await home.run([
    'subagent',
    'resume',
    JSON.parse(spawned.stdout).id,
    'more',
    '--allow',
    'shell',
    '--json',
  ]);
  for (const { stdout, stderr } of [spawned, resumed]) {
    expect([JSON.parse(stdout).allow, stderr]).toEqual([undefined, expect.stringContaining('no effect')]);
  }
});

test('answering a run that has ended says so, and gives the way on', async () => {
  const home = makeHome({ AGENT_COMMAND: 'cat' });
  const { id } = await home.json('subagent', 'spawn', 'count', '--sync');
  const { stderr } = await home.run(['subagent', 'approve', id]);
  expect(stderr).toMatch(/is not running \(done\)\n.*subagent resume/);
});
