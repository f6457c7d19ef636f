import { expect, test } from 'vitest';
import { identify } from '../../src/base/processes/process-identity.ts';
import { serve, webhookHome } from './server.ts';

/** Does what the message says, and otherwise answers with its parent's pid. */
const ENGINE = `case $(tail -n 1) in
  fail) echo 'no luck' >&2; exit 3;;
  hang) echo $$ > "$HOME/pid"; exec sleep 600;;
  *) echo $PPID;;
esac`;

/** A server that has been kept busy until a runner starts its programs. */
async function busyServer(env = {}) {
  const home = webhookHome({ AGENT_COMMAND: ENGINE, MESSAGE_SESSIONS: '0', WEBHOOK_CHAT_LIMIT: '0' });
  const server = await serve(home, env);
  const parent = async (chat_id = 0) => Number((await server.post({ chat_id, text: 'who' })).body.output);
  expect(await parent()).toBe(server.child.pid);
  let runner = server.child.pid;
  while (runner === server.child.pid) [runner] = await Promise.all([1, 2, 3, 4, 5, 6, 7, 8].map(parent));
  const hang = async () => {
    const response = server.post({ text: 'hang' }).catch(() => undefined);
    await expect.poll(() => home.has('pid') && home.read('pid')).toMatch(/\n/);
    return { response, program: Number(home.read('pid')) };
  };
  return { ...server, parent, runner, hang };
}

test("a busy server's runner reports failures, keeps time limits, and ends when things are quiet", async () => {
  const { post, log, hang, runner, parent, child } = await busyServer({ WEBHOOK_TIMEOUT: '2' });
  const [failed, { response, program }] = await Promise.all([post({ text: 'fail', chat_id: 1 }), hang()]);
  expect(failed.body.exit_code).toBe(3);
  expect((await response).body.exit_code).toBe(124);
  expect(identify(program)).toBeUndefined();
  expect((await log()).map(({ detail }) => detail)).toContain('WEBHOOK_COMMAND exited with code 3: no luck');
  await expect.poll(() => identify(runner)).toBeUndefined();
  expect(await parent()).toBe(child.pid);
});

test('a killed server leaves no runner and no program', async () => {
  const { hang, runner, child } = await busyServer();
  const { program } = await hang();
  child.kill('SIGKILL');
  await expect.poll(() => [identify(runner), identify(program)]).toEqual([undefined, undefined]);
});

test('a killed runner fails its answers, leaves no program, and the server goes on', async () => {
  const { hang, runner, parent, stop } = await busyServer();
  const { response, program } = await hang();
  process.kill(runner, 'SIGKILL');
  expect((await response).body.ok).toBe(false);
  expect(identify(program)).toBeUndefined();
  expect(await parent()).toBeGreaterThan(0);
  expect((await stop()).code).toBe(0);
});
