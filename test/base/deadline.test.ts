import { expect, onTestFinished, test, vi } from 'vitest';
import { waitAtMost, withDeadline } from '../../src/base/deadline.ts';

function fakeClock() {
  vi.useFakeTimers();
  vi.spyOn(process, 'uptime').mockImplementation(() => performance.now() / 1000);
  onTestFinished(() => void vi.useRealTimers().restoreAllMocks());
  return (seconds) => vi.advanceTimersByTimeAsync(seconds * 1000);
}

test('time that is paused does not count, and a restart gives all of it again', async () => {
  const pass = fakeClock();
  await withDeadline({ seconds: 10, late: 'late' }, async ({ signal, paused, restart }) => {
    await pass(9);
    restart();
    await pass(6);
    await paused(() => pass(100));
    await pass(3);
    expect(signal.aborted).toBe(false);
    await pass(2);
    expect(signal.reason).toBe('late');
  });
});

test("the caller's reason is passed on, and no timer is left", async () => {
  fakeClock();
  const limit = { seconds: 10, late: 'late', signal: AbortSignal.abort('cancelled') };
  expect(await withDeadline(limit, async ({ signal }) => signal.reason)).toBe('cancelled');
  expect(vi.getTimerCount()).toBe(0);
});

test('the wait for work that takes no signal ends on time', async () => {
  const pass = fakeClock();
  const limit = { seconds: 3, late: 'too late' };
  expect(await waitAtMost(limit, Promise.resolve('done'))).toBe('done');
  const stalled = waitAtMost(limit, new Promise(() => {})).catch((reason) => reason);
  await pass(3.1);
  expect(await stalled).toBe('too late');
});
