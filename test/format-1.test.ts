import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import expected from './fixtures/format-1/expected.json';
import { ARKA, makeHome, NODE } from './helpers/home.ts';
import { openTerminal } from './helpers/terminal.ts';
import { serve } from './webhook/server.ts';

function releasedHome(env = {}) {
  const home = makeHome(env);
  for (const folder of ['config', 'cache']) {
    cpSync(`test/fixtures/format-1/${folder}`, join(home.root, folder), { recursive: true });
  }
  // Records name the home that they were written in.
  for (const name of readdirSync(home.subagents)) {
    const path = join(home.subagents, name);
    writeFileSync(path, readFileSync(path, 'utf8').replaceAll('/tmp/arka-format-1', home.root));
  }
  return home;
}

test('every run opens with its result and log', async () => {
  const home = releasedHome();
  for (const { log, finished, ...run } of Object.values(expected.runs)) {
    expect(await home.json('subagent', 'resume', run.id)).toMatchObject(run);
    expect(await home.arka('subagent', 'logs', run.id)).toBe(log);
  }
});

test('every chat opens with its turns, and takes another', async () => {
  const home = releasedHome();
  for (const { key, channel, chat_id, title, turns } of expected.chats) {
    const opened = await home.json('session', 'resume', channel, chat_id);
    // The run that was at work when the home was copied is found lost, and tells its chat.
    const stored = opened.turns.filter(({ text }) => !text.includes('("Be running") failed (lost)'));
    expect({ ...opened, turns: stored }).toMatchObject({ key, title, turns });
    await home.arka('session', 'push', channel, chat_id, 'user', 'One more');
    const all = await home.turns(channel, chat_id);
    expect(all).toEqual(expect.arrayContaining(turns.map((turn) => expect.objectContaining(turn))));
    expect(all.at(-1).text).toBe('One more');
  }
});

test('a reset can still be undone', async () => {
  const home = releasedHome();
  await home.arka('session', 'undo', 'slack', 'undone');
  expect(await home.arka('session', 'context', 'slack', 'undone')).toMatch(/Hello from undone.*After the reset/s);
});

test('a run can be resumed', async () => {
  const home = releasedHome({ AGENT_COMMAND: 'cat' });
  const { result } = await home.json('subagent', 'resume', expected.runs.error.id, '--continue', '--sync');
  expect(result).toMatch(/Fail.*partial/s);
});

test('routines keep their last runs, and the heartbeat its history', async () => {
  const home = releasedHome();
  expect(await home.json('heartbeat', 'history')).toEqual(JSON.parse(home.read('cache/heartbeat.json')).history);
  expect(await home.json('routines', 'list')).toMatchObject(expected.routines.map(({ next_run, ...rest }) => rest));
});

test('the webhook keeps its log, knows a duplicate, and replays a failure', async () => {
  const engine = { AGENT_COMMAND: 'echo Sorry', WEBHOOK_COMMAND: 'echo Sorry' };
  const home = releasedHome({
    WEBHOOK_ENABLED: '1',
    WEBHOOK_TOKEN: 'test-token-0123456789',
    WEBHOOK_PORT: '0',
    ...engine,
  });
  expect(await home.json('webhook', 'log')).toMatchObject(expected.webhookLog);
  const server = await serve(home);
  const again = await server.post({ source: 'shop', chat_id: '42', text: 'When do you open?', message_id: 'm1' });
  expect(again.body).toMatchObject({ duplicate: true, output: 'We open at nine.' });
  await home.arka('webhook', 'replay', expected.webhookLog[0].id);
  expect((await home.turns('shop', '42')).slice(-2)).toMatchObject([{ text: 'This will fail' }, { text: 'Sorry' }]);
});

test('the dashboard keeps its preferences', async () => {
  const home = releasedHome();
  const terminal = openTerminal({ command: NODE, args: [ARKA, 'tui'], env: home.env });
  try {
    // By name, where by activity the shop's chat would come first.
    await terminal.waitFor(/cli:default.*cli:unanswered.*discord/is);
  } finally {
    await terminal.close();
  }
});

test("a result in a guest's chat leaves the window that Python Arka reads, and is still the person's", async () => {
  const home = releasedHome({ OWNER_CHATS: 'shop:mine' });
  const result = (text) => ({ role: 'assistant', text, run_id: '997b5fa1d6', ts: 1 });
  for (const chat_id of ['guest', 'mine']) {
    const turns = [{ role: 'user', text: 'Hello', ts: 1 }, result('Payroll')];
    const undo = { ...JSON.parse(home.read(join(home.sessions, 'slack_undone.json'))).undo, turns: [result('Older')] };
    home.write(join(home.sessions, `shop_${chat_id}.json`), { channel: 'shop', chat_id, turns, undo, reset_at: 1 });
  }
  const window = (id) => JSON.parse(home.read(join(home.sessions, `shop_${id}.json`))).turns.map(({ text }) => text);
  await home.arka('subagent', 'list');
  expect([window('guest'), window('mine')]).toEqual([['Hello'], ['Hello', 'Payroll']]);
  await home.arka('session', 'undo', 'shop', 'guest');
  expect(window('guest')).toEqual(['Hello']);
  expect((await home.turns('shop', 'guest')).map(({ text }) => text)).toEqual(['Older', 'Hello', 'Payroll']);
});
