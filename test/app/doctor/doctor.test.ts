import { execSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeHome } from '../../helpers/home.ts';

const ENGINE = { AGENT_COMMAND: 'cat' };
const GONE = { pid: process.pid, start: 'an earlier boot' };

async function doctor(home, ...args) {
  const { code, stdout, stderr } = await home.run(['doctor', '--json', ...args], { env: ENGINE });
  expect(stderr).toBe('');
  const report = JSON.parse(stdout);
  return { code, ...report, problems: report.findings.filter(({ severity }) => severity === 'problem') };
}

test('a new home needs an engine and no other fixing, and nothing is written', async () => {
  const home = makeHome();
  const { code, stdout } = await home.run(['doctor']);
  expect(code).toBe(1);
  expect(stdout).toContain(`config     ${home.config}`);
  expect(stdout).toMatch(/ask +none \(no engine/);
  expect(stdout).toMatch(/Problems:\n.*no engine.*1 problem to fix\.\n$/s);
  expect((await home.run(['doctor'], { env: ENGINE })).stdout).toMatch(/Nothing needs fixing\.\n$/);
  expect(readdirSync(home.root).filter((name) => !name.startsWith('.'))).toEqual([]);
});

test('names the settings files and the engines, and never a key', async () => {
  const home = makeHome();
  const key = 'sk-test-0123456789abcdef';
  const file = home.write(
    'config/.env',
    `AGENT_COMMAND="agent --key ${key}"\nOPENAI_API_KEY=${key}\nSUBAGENT_MAX=${key}`,
  );
  const report = await doctor(home);
  expect(report.settings_files).toEqual([file]);
  const engine = { label: 'command', reason: 'AGENT_COMMAND is set' };
  expect(report.engines).toMatchObject({
    ask: engine,
    subagent: engine,
    guests: { label: expect.stringMatching(/^openai/) },
  });
  expect(report.problems[0].text).toContain('SUBAGENT_MAX');
  expect(JSON.stringify(report)).not.toContain(key);
});

test('lists every bad setting beside the other problems, and fixes nothing until they are right', async () => {
  const home = makeHome({ SUBAGENT_TIMEOUT: 'soon', EDITOR: 'nano' });
  const file = home.write('config/.env', 'WEBHOOK_PORT=http\n');
  home.write('cache/heartbeat.json', '{');
  const { code, problems } = await doctor(home, '--fix');
  expect(code).toBe(1);
  expect(problems.map(({ fixes }) => fixes[0])).toEqual([
    'unset SUBAGENT_TIMEOUT',
    `nano ${file}`,
    undefined,
    'arka doctor --fix',
  ]);
  expect(home.read('cache/heartbeat.json')).toBe('{');
});

test('finds the bad settings that only a later answer would read', async () => {
  const bad = {
    MODEL_CONTEXT_TOKENS: '999',
    MESSAGE_SESSION_CONTEXT_TOKENS: '199',
    MODEL_IDLE_SECONDS: '0',
    MESSAGE_SESSION_HISTORY: 'maybe',
    OLLAMA_CONTEXT_LENGTH: 'large',
  };
  const { problems } = await doctor(makeHome(bad));
  expect(problems.map(({ fixes }) => fixes[0])).toEqual(Object.keys(bad).map((name) => `unset ${name}`));
});

test('a settings file that cannot be read is a finding, not a crash', async () => {
  const home = makeHome();
  const file = home.write('config/config.json', '{"defaults": ');
  expect(await doctor(home)).toMatchObject({
    code: 1,
    problems: [{ kind: 'setting', fixes: [`vi ${file}`, expect.anything()] }],
  });
});

test('finds every damaged file; --fix sets stores aside and leaves what people write', async () => {
  const home = makeHome();
  const stores = ['config/message-sessions/cli_a.json', 'cache/subagents/0123456789.json', 'cache/heartbeat.json'];
  const written = ['cache/routines.json', 'config/mcp.json'];
  for (const path of [...stores, ...written]) home.write(path, '{"torn');
  execSync(`touch -t 202001010000 ${[...stores, ...written].join(' ')}`, { cwd: home.root });
  const before = await doctor(home);
  expect(before.code).toBe(1);
  for (const path of [...stores, ...written]) expect(JSON.stringify(before.problems)).toContain(`${path} is damaged`);

  const after = await doctor(home, '--fix');
  expect(after.fixed.map((line) => home.read(line.split(' as ')[1]))).toEqual(stores.map(() => '{"torn'));
  expect(after.problems).toHaveLength(written.length);
  for (const { fixes } of after.problems) execSync(fixes[1]);
  expect((await doctor(home)).code).toBe(0);
});

test("records lost runs, ours and Python's, and tells our run's chat once", async () => {
  const home = makeHome();
  const run = { task: 'count', status: 'running', created: 1, session_channel: 'cli', session_chat_id: 'a' };
  home.write('cache/subagents/aaaaaaaaaa.json', { ...run, id: 'aaaaaaaaaa', pid: GONE.pid, pid_start: GONE.start });
  home.write('cache/subagents/bbbbbbbbbb.json', { ...run, id: 'bbbbbbbbbb' });
  expect((await doctor(home)).problems.map(({ kind }) => kind)).toEqual(['lost', 'lost']);
  expect(home.record('aaaaaaaaaa').status).toBe('running');

  const after = await doctor(home, '--fix');
  expect(after.code).toBe(0);
  expect(after.findings[0].fixes).toEqual(['arka subagent resume aaaaaaaaaa --continue']);
  for (const id of ['aaaaaaaaaa', 'bbbbbbbbbb']) expect(home.record(id).outcome).toBe('lost');
  expect(await home.turns('cli', 'a')).toMatchObject([{ role: 'system' }]);
});

test('says why a result is not delivered, and delivers it once the cause is gone', async () => {
  const home = makeHome();
  const run = { id: 'aaaaaaaaaa', status: 'done', result: '42', delivered: false };
  home.write('cache/subagents/aaaaaaaaaa.json', { ...run, session_channel: 'cli', session_chat_id: 'a' });
  home.write(home.sessions, 'a file in the way');
  const { problems } = await doctor(home);
  expect(problems.map(({ kind }) => kind)).toEqual(['folder', 'undelivered']);
  expect(problems[1].text).toContain('a file stands where a folder is needed');
  rmSync(home.sessions);
  expect((await doctor(home)).code).toBe(0);
  expect(await home.turns('cli', 'a')).toMatchObject([{ role: 'assistant', text: '42' }]);
});

test('an unwritable folder comes with the command that opens it', async () => {
  const home = makeHome();
  const closed = () =>
    JSON.parse(home.runAsUser('doctor', '--json').stdout).findings.filter((each) =>
      /not writable/.test(JSON.stringify(each)),
    );
  mkdirSync(home.cache, { mode: 0o500 });
  execSync(closed()[0].fixes[0]);
  expect(closed()).toEqual([]);
});

test('a dead webhook and a dead scheduler are cleared by the commands that it prints', async () => {
  const home = makeHome();
  for (const name of ['webhook', 'scheduler']) home.write(`cache/arka_${name}.service`, { ...GONE, since: 1 });
  const { problems } = await doctor(home);
  expect(problems.map(({ fixes }) => fixes[0])).toEqual([
    'arka webhook serve --background',
    'arka routines serve --background',
  ]);
  for (const { fixes } of problems) await home.arka(...fixes[1].split(' ').slice(1));
  expect((await doctor(home)).code).toBe(0);
});

test('a stranded cache is merged only by --merge-cache', async () => {
  const home = makeHome({ CACHE_DIR: '', XDG_CACHE_HOME: '~/.cache' });
  mkdirSync(join(home.root, '.cache/fish-agent'), { recursive: true });
  home.write('.cache/arka/subagents/aaaaaaaaaa.json', { id: 'aaaaaaaaaa', status: 'done', task: 'stranded work' });
  expect((await doctor(home, '--fix')).problems).toMatchObject([{ fixes: ['arka doctor --merge-cache'] }]);
  expect(await doctor(home, '--merge-cache')).toMatchObject({
    code: 0,
    fixed: [expect.stringContaining('1 sub-agent,')],
  });
  expect(await home.arka('subagent', 'list')).toContain('stranded work');
});

test.each([
  ['DAILY_BUDGET=ten', 'DAILY_BUDGET must be'],
  ['MODEL_PRICES=a=1/2,b=cheap', 'not "b=cheap"'],
  ['DAILY_BUDGET=5', 'no price is known for command'],
  ['DAILY_BUDGET=5\nMODEL_PRICES=command=0/0', undefined],
])('budgets and prices are checked: %s', async (lines, fault) => {
  const home = makeHome();
  home.write('config/.env', lines);
  const { problems } = await doctor(home);
  expect(problems.map(({ text }) => text)).toEqual(fault ? [expect.stringContaining(fault)] : []);
});
