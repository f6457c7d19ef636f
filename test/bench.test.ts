import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

const bench = (...args: string[]) =>
  promisify(execFile)(process.execPath, ['--import', 'tsx', 'scripts/bench/main.ts', ...args]);

test('the quickest benchmark gives a figure and a verdict for commands and for the dashboard', async () => {
  const { stdout } = await bench('--quick', '--sizes', '10', '--parts', 'start,writes,targets,mcp');
  for (const row of ['First frame with data', '`session push`', "Another process's write to paint: a turn"])
    expect(stdout).toMatch(new RegExp(`^\\| ${row} \\| \\**\\d.* ms.* \\| \\**(met|missed)\\** \\|$`, 'm'));
  expect(stdout).toMatch(/MCP: `arka_sessions` push \| \d/);
  expect(stdout).not.toContain('NaN');
});

test('the benchmark names a part that it does not have', async () => {
  const failure = { code: 2, stderr: expect.stringContaining('No part is named "speed"') };
  await expect(bench('--parts', 'speed')).rejects.toMatchObject(failure);
});
