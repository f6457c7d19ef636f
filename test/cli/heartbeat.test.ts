import { expect, test } from 'vitest';
import { makeHome, untilFile } from '../helpers/home.ts';
import { killWorker } from '../runs/runs.ts';

test('counts are true at the time of asking, and uncapped', async () => {
  const home = makeHome({ AGENT_COMMAND: untilFile('go') });
  const channels = async () => (await home.json('heartbeat', 'status')).channels;
  expect(await channels()).toEqual({ message_sessions: 0, subagents_running: 0, subagents_total: 0 });
  for (let n = 0; n < 600; n++) home.write(`config/message-sessions/cli_${n}.json`, {});
  const id = await home.spawn('work');
  await expect.poll(() => home.record(id).status).toBe('running');
  expect(await channels()).toEqual({ message_sessions: 600, subagents_running: 1, subagents_total: 1 });
  await killWorker(home, id);
  expect(await channels()).toMatchObject({ subagents_running: 0, subagents_total: 1 });
});

test('pushes and pings are recorded, up to HEARTBEAT_HISTORY, and a reset is not', async () => {
  const home = makeHome({ HEARTBEAT_HISTORY: '2' });
  expect(await home.arka('heartbeat')).toContain('Last activity: status.check');
  await home.arka('session', 'push', 'sms', '1', 'user', 'hi');
  expect(await home.arka('heartbeat', 'ping')).toBe('Heartbeat: manual.ping\n');
  await home.arka('session', 'reset', 'sms', '1');
  expect(await home.arka('heartbeat', 'history')).toMatch(
    /^[\d :-]{19} {2}session\.user {2}\(channel:sms\)\n[\d :-]{19} {2}manual\.ping {2}\(cli\)\n$/,
  );
});
