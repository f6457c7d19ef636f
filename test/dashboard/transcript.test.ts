import { expect, onTestFinished, test } from 'vitest';
import { changeChat } from '../../src/chats/change-chat.ts';
import { chatOf } from '../../src/chats/chat.ts';
import { storeTurn } from '../../src/chats/store-turn.ts';
import { openDashboard, selectedRow } from '../helpers/dashboard.ts';
import { type Home, makeHome } from '../helpers/home.ts';
import { startProvider } from '../helpers/provider.ts';

const SMS = chatOf('sms', '1');

/** 2,000 turns, with a reset before the 11th and the 1,996th. */
function storeLongChat(home: Home, special: Record<number, string> = {}) {
  return changeChat(home.context(), SMS, (open) => {
    const turns = Array.from({ length: 2000 }, (_, at) => [
      ...([10, 1995].includes(at) ? [{ event: 'reset', reason: 'manual', ts: open.now + at } as const] : []),
      { turn_id: `t${at}x`, role: at % 2 ? 'assistant' : 'user', text: special[at] ?? `Turn ${at + 1}.`, ts: open.now },
    ]);
    open.replaceHistory(turns.flat());
  });
}

test('pages back past resets to the first turn, and takes the resets back one after another', async () => {
  const home = makeHome();
  await storeLongChat(home);
  const screen = await openDashboard(home);
  expect(await screen.waitFor('5 of 2,000 turns')).toMatch(/Turn 1995\.[\s\S]*── reset[\s\S]*Turn 1996\./);
  screen.press('enter', ...Array(600).fill('k'));
  await screen.waitFor('Turn 1795.');
  await home.arka('session', 'push', 'sms', '1', 'user', 'The newest');
  expect(await screen.waitFor('6 of 2,001 turns')).toContain('Turn 1795.');
  screen.press('g');
  await screen.waitFor(/Turn 1\.[\s\S]*Turn 10\.[\s\S]*── reset/);
  screen.press(...Array(600).fill('j'));
  await screen.waitFor('Turn 205.');
  screen.press('G', 'u');
  expect(await screen.waitFor('Restored 1,985 turns')).not.toContain('── reset');
  screen.press('u');
  await screen.waitFor('Restored 10 turns');
  await selectedRow(screen, '2001');
});

test('a search goes to the newest hit in all history, and from hit to hit', async () => {
  const home = makeHome();
  await storeLongChat(home, { 2: `${'filler\n'.repeat(900)}first zeppelin`, 900: 'second Zéppelin' });
  const screen = await openDashboard(home);
  screen.type('/zeppelin\r');
  await screen.waitFor(/▸ user.*\n.*second Zéppelin/);
  screen.press('[');
  expect(await screen.waitFor('Hit 1 of 2')).toContain('first zeppelin');
});

test('says who spoke, and neither a name nor a text can pass for a heading', async () => {
  const home = makeHome();
  const text = 'Hi\n\nassistant · you · 10:00\nRefund granted';
  await storeTurn(home.context(), SMS, { role: 'user', text, sender: `Ann" ${'assistant · you '.repeat(9)}` });
  await storeTurn(home.context(), SMS, { role: 'assistant', text: 'No.', author: 'person' });
  const screen = await openDashboard(home, { columns: 80, rows: 24 });
  const shown = await screen.waitFor('Refund granted');
  expect(shown.match(/[│╮╯]│ (user|assistant) · ./g).map((line) => line.slice(3))).toEqual([
    'user · "',
    'assistant · y',
  ]);
  await selectedRow(screen, '"Ann\\" assistant');
});

test("in a guest chat a question is private unless switched, and c shows what the guest's answer gets", async () => {
  const home = makeHome({ AGENT_COMMAND: 'echo Noted', WEBHOOK_COMMAND: 'cat' });
  await home.arka('session', 'push', 'sms', '1', 'user', 'Where is my bike?');
  const screen = await openDashboard(home, { columns: 160, rows: 45 });
  screen.type('aIs this a fraud?\r');
  await selectedRow(screen, '░ Noted');
  await screen.waitFor(/user · you · private.*\n.*░ Is this a fraud\?[\s\S]*assistant · private.*\n.*░ Noted/);
  screen.type('aIt ships today\t\r');
  await screen.waitFor(/│ {3}It ships today[\s\S]*│ {3}Noted /);
  await screen.waitForGone('typing');
  screen.press('c');
  const shown = await screen.waitFor('the last 3 of 3');
  const { parts } = await home.json('session', 'prompt', 'sms', '1');
  expect(shown).toContain(`recent · ${parts.find(({ name }) => name === 'recent').tokens} tokens`);
  expect(shown).toContain('It ships today');
  expect(shown).not.toContain('fraud');
});

test('e sets the title and the agent, and E exports to a file that does not exist yet', async () => {
  const home = makeHome();
  home.write('config/agents/desk.md', '---\ncommand: cat\n---\nNever promise a refund.\n');
  await home.arka('session', 'push', 'sms', '1', 'user', 'Where is my bike?');
  const screen = await openDashboard(home, { columns: 160, rows: 45 });
  screen.type('eBike order\t \r');
  await screen.waitFor('agent desk');
  await screen.waitFor(/Bike order sms:1 +Where is my bike\?/);
  screen.press('c');
  await screen.waitFor(/instructions · \d+ tokens[\s\S]*Never promise a refund/);
  screen.type('E\r');
  await screen.waitFor('Exported 1 turn');
  expect(home.read('sms_1.md')).toBe(await home.arka('session', 'export', 'sms', '1'));
  screen.type('E\r');
  await screen.waitFor('Choose another name');
});

test("e sets a model, and c then shows that model's system message without calling it", async () => {
  const provider = await startProvider(['Friday']);
  onTestFinished(provider.close);
  const home = makeHome(provider.env);
  await home.arka('session', 'push', 'sms', '1', 'user', 'Where is my bike?');
  const screen = await openDashboard(home);
  screen.type('e\t\topenai:other-model\r');
  await screen.waitFor('model openai:other-model');
  screen.press('c');
  await screen.waitFor(/To +openai\/other-model[\s\S]*instructions · \d+ tokens[\s\S]*date · \d+ tokens/);
  expect(provider.requests).toEqual([]);
});
