import { expect, onTestFinished, test } from 'vitest';
import { openDashboard, selectedRow } from '../../helpers/dashboard.ts';
import { makeHome, untilFile } from '../../helpers/home.ts';
import { startProvider } from '../../helpers/provider.ts';
import { project } from '../../runs/isolation/project.ts';

test('the form isolates once its folder is a repository, and queues when every slot is taken', async () => {
  const { home, commit, cwd } = project({ AGENT_COMMAND: `${untilFile('go')}; echo new > new.txt`, SUBAGENT_MAX: '1' });
  commit('First');
  const screen = await openDashboard(home, { columns: 160 });
  screen.press('2', 's');
  await screen.waitFor('[ ] needs a git repository');
  screen.type('One\t~/repo');
  await screen.waitFor('[x] work in a copy');
  screen.press('enter');
  await screen.waitFor(/1\/1 running[\s\S]*repo +One/);
  for (const [place, task] of ['Two', 'Three'].entries()) {
    screen.press('s');
    await screen.waitFor(/no slot is free[\s\S]*enter queue/);
    screen.type(`${task}\r`);
    await selectedRow(screen, `queued #${place + 1}`);
  }
  home.write('go', '');
  await screen.waitFor(/Three +done[\s\S]*repo +One +\+1 −0/);
  expect(home.has('repo/new.txt')).toBe(false);
  const runs = (await home.json('subagent', 'list')).map(({ id }) => home.record(id).isolation?.top);
  expect(runs).toEqual([undefined, undefined, cwd]);
});

test('agent, model and grants reach the run, and a refusal keeps what was typed', async () => {
  const provider = await startProvider(['Over']);
  onTestFinished(provider.close);
  const home = makeHome(provider.env);
  home.write('config/agents/writer.md', 'Write verse.');
  const screen = await openDashboard(home);
  screen.type('2sA poem\t\t');
  screen.press('right');
  screen.type('\topenai:other-model\t\twrit\r');
  await screen.waitFor(/● writer[\s\S]*"writ" is not a grant/);
  screen.type('e\r');
  await screen.waitFor(/may write[\s\S]*Over/);
  expect(provider.requests[0].model).toBe('other-model');
  expect(provider.requests[0].body).toContain('Write verse.');
});
