import { expect, test } from 'vitest';
import { chatOf } from '../../src/chats/chat.ts';
import { storeTurn } from '../../src/chats/store-turn.ts';
import { openDashboard, selectedRow } from '../helpers/dashboard.ts';
import { engineCalls, serve, webhookHome } from '../webhook/server.ts';

const ACK = { path: '/v1/outbox/ack' };
const fromAnn = (text: string) => ({ source: 'sms', chat_id: '1', sender: 'Ann', text });

test('pauses a chat, replies from Needs you, and says sent only once the bridge has', async () => {
  const home = webhookHome();
  const { post, fetchOutbox } = await serve(home);
  await post(fromAnn('Hello'));
  const screen = await openDashboard(home);
  screen.type(' ');
  await screen.waitFor('Paused sms:1');
  expect((await post(fromAnn('A human, please'))).body.silent).toBe(true);
  await screen.waitFor('New in paused sms:1');
  await expect.poll(() => screen.raw().match(/\]9;Arka: A message waits in a paused chat/g)).toHaveLength(1);
  screen.press('!');
  await screen.waitFor(/"Ann" · Waiting for you[\s\S]*user · "Ann".*\n.*A human, please/);
  screen.type('r');
  await screen.waitFor('Reply to sms:1');
  screen.press('escape');
  await screen.waitForGone('Reply to sms:1');
  screen.type('RHere I am\r');
  await screen.waitFor('no bridge is fetching sms');
  const [{ id, text }] = await fetchOutbox('sms');
  expect(text).toBe('Here I am');
  await screen.waitFor('assistant · you · ◌ queued');
  await post({ ids: [id] }, ACK);
  await screen.waitFor('assistant · you · ✓ sent');
  expect(screen.raw()).not.toContain('failed');
  screen.type(' ');
  await screen.waitFor('Nothing needs you');
  expect(engineCalls(home)).toBe(1);
  screen.press('4');
  await screen.waitFor(/Bridges +sms fetched .*\n.*Guests +answered by WEBHOOK_COMMAND/);
});

test('sends a private result when told to, and what fails can be sent again or dropped', async () => {
  const home = webhookHome();
  const { post, fetchOutbox } = await serve(home);
  await storeTurn(home.context(), chatOf('sms', '1'), { role: 'assistant', text: 'The report', run_id: 'aaaaaaaaaa' });
  const screen = await openDashboard(home);
  const failOnce = async () => {
    const [{ id }] = await fetchOutbox('sms', 20);
    await post({ ids: [id], error: 'bot was blocked' }, ACK);
  };
  screen.type('[R');
  await screen.waitFor('It will no longer be private');
  screen.press('y');
  await failOnce();
  await screen.waitFor('assistant · ✗ failed');
  screen.press('!');
  await selectedRow(screen, 'Not sent to sms:1');
  screen.press('r');
  await screen.waitFor('Nothing needs you');
  await failOnce();
  await screen.waitFor(/Why +bot was blocked/);
  screen.press('x', 'y');
  await screen.waitFor('Dropped the message');
  screen.press('1');
  await screen.waitFor('assistant · ⊘ dropped');
});

test('counts refused messages by chat and rule, and a reply by hand settles an unanswered one', async () => {
  const home = webhookHome({ WEBHOOK_COMMAND: 'exit 3', WEBHOOK_MAX_CHARS: '500' });
  const { post } = await serve(home);
  for (const text of ['x'.repeat(600), 'y'.repeat(600), 'Hello']) await post(fromAnn(text));
  const screen = await openDashboard(home);
  await screen.waitFor('2 need you');
  screen.type('RSorry for the wait\r');
  await screen.waitFor('1 needs you');
  screen.press('!');
  await screen.waitFor('2 messages from sms:1 refused');
});

test('a read-only dashboard takes over nothing', async () => {
  const home = webhookHome();
  await home.arka('session', 'push', 'sms', '1', 'user', 'Hello');
  const screen = await openDashboard(home, { args: ['--read-only'] });
  for (const key of 'R eE') {
    screen.type(key);
    await screen.waitFor('This dashboard is read-only');
    screen.press('g');
    await screen.waitForGone('This dashboard is read-only');
  }
  expect(home.has('config/message-sessions/.pauses')).toBe(false);
});

test('a run that sends its result still does when it is continued here', async () => {
  const home = webhookHome();
  const chat = ['--session-channel', 'sms', '--session-chat-id', '1'];
  await home.arka('subagent', 'spawn', 'Count', ...chat, '--send', '--sync');
  const screen = await openDashboard(home);
  screen.press('2', 'r');
  await screen.waitFor('A follow-up');
  screen.type('Again\r');
  await expect.poll(async () => (await home.json('webhook', 'outbox')).messages).toHaveLength(2);
});
