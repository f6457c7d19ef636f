import { spawn } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listMcpServers } from '../../../src/agents/mcp-servers/mcp-servers.ts';
import { listArkaProcesses } from '../../../src/app/background/list-processes.ts';
import { stopProcess } from '../../../src/app/background/stop-process.ts';
import { identify } from '../../../src/base/processes/process-identity.ts';
import { type Home, makeHome, PYTHON_HOME, untilFile } from '../../helpers/home.ts';

const expected = (name: string) => readFileSync(join(PYTHON_HOME, 'expected', name), 'utf8');

/** Puts a stand-in for `ps` first on the PATH, since the machine's own Arka processes would show in a report. */
function withPs(home: Home, script = 'true') {
  chmodSync(home.write('bin/ps', `#!/bin/sh\n${script}\n`), 0o755);
  home.env.PATH = `${home.root}/bin:${home.env.PATH}`;
  return home;
}

function pythonHome() {
  const home = withPs(makeHome({ SUBAGENT_TIMEOUT: '9999999999' }));
  home.copyPythonHome();
  return home;
}

const snapshot = (folder: string) =>
  readdirSync(folder, { recursive: true }).map((name) => [name, statSync(join(folder, String(name))).mtimeMs]);

describe('the report', () => {
  test.each([[''], ['processes'], ['agent tasks'], ['agent list'], ['agent status']])(
    "background %s prints Python Arka's text",
    async (words) => {
      expect(await pythonHome().arka('background', ...words.split(' ').filter(Boolean))).toBe(
        expected('background.txt'),
      );
    },
  );

  test("prints Python Arka's JSON", async () => {
    const home = pythonHome();
    expect(await home.arka('background', '--json')).toBe(expected('background.json').replaceAll('<home>', home.root));
  });

  test('other agent words exit 1', async () => {
    expect((await makeHome().run(['background', 'agent', 'dance'])).code).toBe(1);
  });

  test('writes nothing, in an empty home or with a lost run to mend', async () => {
    const home = withPs(makeHome({ AGENT_COMMAND: untilFile('go') }));
    let before = snapshot(home.root);
    expect(await home.arka('background')).toContain('\nNo active Arka background');
    expect(snapshot(home.root)).toEqual(before);

    const id = await home.spawn('wait');
    await expect.poll(() => home.record(id).status).toBe('running');
    process.kill(home.record(id).pid, 'SIGKILL');
    await expect.poll(() => identify(home.record(id).pid)).toBeUndefined();
    before = snapshot(home.root);
    expect((await home.json('background')).subagents).toMatchObject({
      active: [],
      summary: { by_outcome: { lost: 1 } },
    });
    expect(snapshot(home.root)).toEqual(before);
  });

  test('reads the jules folder', async () => {
    const home = withPs(makeHome());
    home.write('cache/jules/a.json', { id: 'a', task: 'Fix\nit', status: 'running', created: 2 });
    home.write('cache/jules/b.json', { id: 'b', task: 'Old', status: 'cancelled', created: 1 });
    expect(await home.arka('background')).toMatch(
      /active_items\t1\n.*\njules\tactive=1 running=1 total=2\n {2}\[running\] a — Fix it\n/,
    );
  });

  test('counts servers, but not a worker twice', async () => {
    const rows = ['arka mcp serve', 'arka worker 0123456789', 'python -m arka.integrations.webhook --token abc'];
    const ps = rows.map((row, index) => `*args*) echo "${index + 1} ${row}";; *) echo "${index + 1} 0 0 0.0 0.1 x";;`);
    const home = withPs(makeHome(), ps.map((cases) => `case "$2" in ${cases} esac`).join('\n'));
    const { active_count, servers } = await home.json('background');
    expect([active_count, servers.mcp.active_processes.length]).toEqual([2, 1]);
    expect(await home.arka('background')).toContain(
      '  pid=3 server — python -m arka.integrations.webhook --token [hidden]\n',
    );
  });

  test('a failing section gains an error and hides no other', async () => {
    const home = pythonHome();
    for (const path of ['config/mcp.json', 'cache/routines.json', 'cache/subagents/bad.json', 'cache/jules'])
      home.write(path, '{');
    const { stdout, code } = await home.run(['background', '--json'], {
      env: { WEBHOOK_PORT: 'many', PATH: '/nowhere' },
    });
    const error = (text: string) => expect.stringContaining(text);
    expect(code).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({
      active_count: 2,
      subagents: { error: error('bad.json') },
      jules: { active: [], error: error('jules') },
      routines: { all: [], error: error('routines.json') },
      servers: {
        webhook: { error: error('WEBHOOK_PORT') },
        mcp: { configured: [], error: error('mcp.json') },
        processes: [],
        error: error('ps is not on PATH'),
      },
    });
  });

  test('does not wait for a stalled ps', async () => {
    const home = makeHome();
    withPs(home, `while [ -d "$HOME" ]; do sleep 0.1; done`);
    expect(await home.arka('background')).toContain('  error\tcannot list processes: ps gave no answer');
  });
});

describe('MCP servers', () => {
  test('are listed by name, without env or headers', () => {
    const home = pythonHome();
    expect(listMcpServers(home.context()).servers).toEqual([
      { name: 'arka', transport: 'stdio', target: 'arka mcp serve' },
      { name: 'docs', transport: 'http', target: 'http://127.0.0.1:8900/mcp' },
      { name: 'files', transport: 'stdio', target: 'npx -y example-files-server' },
    ]);
  });

  test.each([
    [{ mcpServers: null }, [], false],
    [{ mcpServers: { odd: 7 } }, ['odd'], false],
    [{ mcpServers: [] }, [], true],
    [[], [], true],
  ])('%j', (config, names, damaged) => {
    const home = makeHome();
    home.write('config/mcp.json', config);
    const { servers, damage } = listMcpServers(home.context());
    expect([servers.map(({ name }) => name), damage !== undefined]).toEqual([names, damaged]);
  });
});

describe('real processes', () => {
  const find = async (home: Home, pid: number | undefined) =>
    (await listArkaProcesses(home.context())).find((each) => each.pid === pid);

  test('a reader of our log is not listed', async () => {
    const home = makeHome();
    const tail = spawn('tail', ['-f', home.write('arka_webhook.log', '')], { stdio: 'ignore' });
    home.adopt(tail.pid);
    expect(identify(tail.pid)).toBeDefined();
    expect(await find(home, tail.pid)).toBeUndefined();
  });

  test('stopping a worker cancels its run', async () => {
    const home = makeHome({ AGENT_COMMAND: untilFile('go') });
    const id = await home.spawn('wait');
    await expect.poll(() => home.record(id).status).toBe('running');
    const worker = await find(home, home.record(id).pid);
    expect(worker).toMatchObject({ role: 'sub-agent', runId: id, own: true });
    expect(worker.memoryBytes).toBeGreaterThan(10_000_000);
    expect(await stopProcess(home.context(), worker)).toBe('stopped');
    expect(home.record(id).outcome).toBe('cancelled');
  });

  test('a process is stopped only if it is still the one that was seen', async () => {
    const home = makeHome();
    const { child, output, done } = home.start(['routines', 'serve']);
    await expect.poll(() => output.stdout).toContain('Scheduler started');
    const scheduler = await find(home, child.pid);
    expect(scheduler).toMatchObject({ role: 'scheduler', kind: 'server', command: 'arka routines serve' });
    await expect(stopProcess(home.context(), { ...scheduler, started: scheduler.started - 60 })).rejects.toThrow(
      'already ended',
    );
    expect(child.exitCode).toBeNull();
    expect(await stopProcess(home.context(), scheduler)).toBe('stopped');
    expect((await done).code).toBe(0);
  });
});
