import { expect, onTestFinished, test } from 'vitest';
import { edits, withCoder } from '../../agents/acp/coder.ts';
import { openDashboard, selectedRow, storeRun } from '../../helpers/dashboard.ts';
import { makeHome } from '../../helpers/home.ts';
import { type Script, startProvider } from '../../helpers/provider.ts';

async function watching(script: Script, ...args: string[]) {
  const provider = await startProvider(script);
  onTestFinished(provider.close);
  const home = makeHome({ ...provider.env, MODEL_CONTEXT_TOKENS: '10000' });
  home.write('work/AGENTS.md', 'Be brief.');
  const id = await home.spawn('Work', '--cwd', 'work', ...args);
  const screen = await openDashboard(home);
  screen.press('2');
  return { home, provider, screen, id };
}

const shell = (command: string) => ({ calls: [['shell', { command }]] }) as Script[number];

test('output streams, a failure shows its end, and each step opens', async () => {
  const command = 'seq 100 120; until [ -e go ]; do sleep 0.02; done; echo FAIL" "cart; exit 1';
  const write = { calls: [['write_file', { path: 'a.ts', content: 'const one = 1;\n' }]] };
  const last = { text: 'Over', usage: { prompt_tokens: 4200, completion_tokens: 1 } };
  const { home, screen } = await watching([write, shell(command), last], '--allow', 'write,shell');
  expect(await screen.waitFor(/◌ \$ seq[\s\S]*│ 120/)).toContain('Following AGENTS.md');
  home.write('work/go', '');
  const ended = await screen.waitFor(/✓ done[\s\S]*42% of 10,000[\s\S]*a\.ts +\+1 −0[\s\S]*exit 1[\s\S]*│ FAIL cart/);
  expect(ended).not.toMatch(/│ 100 |const one/);
  screen.press('o');
  await screen.waitFor('│ 100 ');
  screen.press('[');
  expect(await screen.waitFor('+const one = 1;')).not.toContain('│ 100 ');
  screen.press('o');
  await screen.waitForGone('const one');
});

test('a request says its folder and what "always" covers; a grants that, and N gives a reason', async () => {
  const { home, provider, screen, id } = await watching([shell('touch a'), shell('touch a b'), shell('rm a'), 'Over']);
  expect(await screen.waitFor(/a always allow commands that start with `touch/)).toContain(`in ${home.root}/work`);
  screen.press('a');
  await screen.waitFor(/from now on[\s\S]*▌ rm a/);
  screen.type('NKeep that file\r');
  await screen.waitFor(/denied: run a command.* \(Keep that file\)[\s\S]*Over/);
  expect([home.has('work/a'), home.has('work/b')]).toEqual([true, true]);
  expect(provider.toolOutputs().at(-1)).toContain('Keep that file');
  expect(home.record(id).allow).toHaveLength(1);
});

test("a coding agent's text, latest plan, calls and diffs show, and so does a mode that does not ask", async () => {
  const plan = (status: string) => ({
    sessionUpdate: 'plan',
    entries: [{ content: 'Edit the notes', status, priority: 'high' }],
  });
  const turn = [plan('in_progress'), 'Looking.', edits('notes.txt'), plan('completed'), 'Finished.'];
  const { home, spawn } = withCoder({ modes: ['bold'], turns: [turn] });
  await spawn();
  const screen = await openDashboard(home);
  screen.press('2');
  const asking = await screen.waitFor(/› Edit the notes[\s\S]*Looking\.[\s\S]*-old[\s\S]*\+new/);
  expect(asking.match(/! coder could not be put in an asking mode/g)).toHaveLength(2);
  screen.press('y');
  expect(await screen.waitFor(/plan 1\/1[\s\S]*✓ Edit the notes[\s\S]*Finished\./)).not.toMatch(/› Edit|\+new/);
  screen.press('o');
  await screen.waitFor(/-old[\s\S]*\+new/);
});

test('a step finds a result that is far later in a long log, and damaged lines are named', async () => {
  const home = makeHome();
  storeRun(home, 'aaaaaaaaaa');
  const events = [
    { type: 'tool_call', id: '1', name: 'shell', summary: '$ build' },
    ...Array(100).fill({ type: 'tool_output', id: '1', text: 'x'.repeat(4000) }),
    { type: 'tool_result', id: '1', ok: true, summary: 'exit 0', output: '10%\r100%' },
    { type: 'plan' },
  ];
  home.write(
    'cache/subagents/aaaaaaaaaa.log',
    events.map((event) => `${JSON.stringify({ ...event, ts: 1 })}\n`).join(''),
  );
  const screen = await openDashboard(home);
  screen.press('2');
  await screen.waitFor(/✓ a step that began earlier +exit 0[\s\S]*damaged plan line/);
  screen.press('K');
  expect(await screen.waitFor(/✓ \$ build +exit 0/)).not.toContain('began earlier');
  screen.press('o');
  expect(await screen.waitFor('│ 100%')).not.toContain('10%');
});

test('a held run is released with one key', async () => {
  const home = makeHome({ AGENT_COMMAND: 'grep -q Second' });
  await home.spawn('Second', '--after', await home.spawn('First'));
  const screen = await openDashboard(home);
  await screen.waitFor('2 need you');
  screen.press('!');
  await selectedRow(screen, 'Held: ');
  screen.press('r', '2');
  await screen.waitFor(/Second +done/);
});
