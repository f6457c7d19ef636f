import { execFile, spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { ARKA, makeHome, NODE } from '../../helpers/home.ts';
import { needs, needsThat } from '../../helpers/needs.ts';

test('the real Gemini CLI asks, is refused, and is resumed, with no network', { timeout: 120_000 }, async () => {
  needs('gemini');
  const [unshare, ip] = [needs('unshare'), needs('ip')];
  needsThat(spawnSync(unshare, ['-rn', ip, 'link', 'set', 'lo', 'up']).status === 0, 'a network namespace');
  const home = makeHome();
  const driver = [NODE, resolve('test/agents/acp/real-agents.mjs'), 'gemini', ARKA, home.root];
  const args = ['-rn', 'sh', '-c', '"$0" link set lo up && exec "$@"', ip, ...driver];
  const { stdout } = await promisify(execFile)(unshare, args, { env: home.env });
  const { log, ...report } = JSON.parse(stdout);
  expect(report).toEqual({
    results: ['All done.', 'Teal.'],
    files: ['ran', 'made.txt'],
    // Six requests of 100 tokens in and 20 out, at $0.30 and $2.50 for a million.
    cost: 0.00048,
    asked: [
      { grant: 'shell', detail: 'touch ran' },
      { grant: 'write', detail: expect.stringContaining('+made') },
      { grant: 'shell', detail: 'touch refused' },
    ],
  });
  expect(log).toContain('[tool] read notes.txt');
  expect(log).toContain('[usage] 500 tokens in, 100 out');
  expect(log.split('All done.')).toHaveLength(2);
});
