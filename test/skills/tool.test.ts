import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openToolbox } from '../../src/agents/tools/toolbox.ts';
import { makeHome } from '../helpers/home.ts';
import { startProvider } from '../helpers/provider.ts';

const MARKS = { type: 'command', entry: 'touch ran', description: 'Leaves a mark' };

async function toolboxWith(skills, access, env = {}) {
  const home = makeHome(env);
  const install = (name, manifest) => home.write(`config/skills/${name}/skill.json`, manifest);
  for (const [name, manifest] of Object.entries(skills)) install(name, manifest);
  const cwd = join(home.root, 'work');
  mkdirSync(cwd);
  const request = { cwd, job: 'skill-test', signal: new AbortController().signal, emit: () => {} };
  const toolbox = await openToolbox(home.context().settings, access, request);
  const tool = toolbox.tools.find(({ name }) => name === 'skill');
  return {
    install,
    tool,
    run: (name, args?) => toolbox.call('skill', { name, args }),
    ran: (name) => home.has(`config/skills/${name}/ran`),
  };
}

test('only skills that pass are offered, and a gated one cannot be run by name', async () => {
  const skills = { mark: MARKS, gated: { ...MARKS, os: 'plan9' }, resting: { ...MARKS, enabled: false }, torn: '[]' };
  const { tool, run, ran } = await toolboxWith(skills, { allow: ['shell'] });
  expect(tool.description.split('\n').slice(1)).toEqual(['- mark: Leaves a mark']);
  for (const name of ['gated', 'resting', 'torn', 'nobody']) expect((await run(name)).ok).toBe(false);
  expect((await run('mark')).ok).toBe(true);
  expect(['mark', 'gated', 'resting'].map(ran)).toEqual([true, false, false]);
});

test('it counts as a shell command: not offered without the grant, and asked for otherwise', async () => {
  expect((await toolboxWith({ mark: MARKS }, { allow: ['write'] })).tool).toBeUndefined();
  const asked = [];
  const approve = async (request) => ({ approved: asked.push(request) > 1 });
  const { run, ran } = await toolboxWith({ mark: MARKS }, { allow: [], approve });
  expect(await run('mark', ['a b'])).toMatchObject({ ok: false, summary: 'denied' });
  expect(asked).toMatchObject([{ grant: 'shell', summary: 'run the skill mark', detail: "touch ran 'a b'" }]);
  expect(ran('mark')).toBe(false);
  await run('mark');
  expect(ran('mark')).toBe(true);
});

test('a skill that becomes gated while the question waits does not run', async () => {
  const approve = async () => ({ approved: Boolean(install('mark', { ...MARKS, requires: { env: 'NOT_SET' } })) });
  const { install, run, ran } = await toolboxWith({ mark: MARKS }, { allow: [], approve });
  expect((await run('mark')).summary).toBe('gated: missing env: NOT_SET');
  expect(ran('mark')).toBe(false);
});

test("a skill gets the keys that it declares, and never a provider's", async () => {
  const env = { WEATHER_API_KEY: 'weather-0123456', OTHER_TOKEN: 'other-0123456', OPENAI_API_KEY: 'sk-0123456789' };
  const skills = {
    weather: { type: 'command', entry: 'env', requires: { env_any: ['WEATHER_API_KEY', 'OPENAI_API_KEY'] } },
    chat: { type: 'command', entry: 'env', requires: { env: 'OPENAI_API_KEY' } },
  };
  const { tool, run } = await toolboxWith(skills, { allow: ['shell'] }, env);
  expect(tool.description).not.toContain('- chat');
  const { output } = await run('weather');
  expect(output).toContain('WEATHER_API_KEY=[hidden]');
  expect(output).not.toMatch(/OTHER_TOKEN|OPENAI_API_KEY/);
});

test("a sub-agent's model runs a skill once the person approves", async () => {
  const provider = await startProvider([{ calls: [['skill', { name: 'greet', args: ['$HOME'] }]] }, 'Greeted.']);
  onTestFinished(provider.close);
  const home = makeHome(provider.env);
  home.write('config/skills/greet.sh', 'echo "Hello, $1"');
  const id = await home.spawn('Greet');
  await expect.poll(() => home.record(id).approval?.summary).toBe('run the skill greet');
  await home.arka('subagent', 'approve', id);
  expect(await home.arka('subagent', 'wait', id)).toBe('Greeted.\n');
  expect(provider.toolOutputs()).toEqual(['Hello, $HOME\n[exit 0]']);
});
