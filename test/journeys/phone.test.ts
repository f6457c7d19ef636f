import { expect, onTestFinished, test } from 'vitest';
import { openDashboard, selectedRow } from '../helpers/dashboard.ts';
import { type ProviderRequest, type Reply, startProvider } from '../helpers/provider.ts';
import { bridgeFor, direct } from '../helpers/telegram.ts';
import { stopSchedulerAfter } from '../owner/setup.ts';
import { texts, webhookHome } from '../webhook/server.ts';

const [OWNER, CUSTOMER, OTHER] = [100, 200, 300];

function model({ tools, messages, body }: ProviderRequest): Reply {
  const hasResult = messages.at(-1).role === 'tool';
  if (tools.includes('delegate')) return hasResult ? 'On it.' : { calls: [['delegate', { task: 'Count the bikes' }]] };
  if (tools.length === 0) return body.includes('refund it today') ? 'As promised, today.' : 'We open at nine.';
  if (!body.includes('Count the bikes')) return 'Good morning: two repairs are due.';
  return hasResult
    ? `Bikes: ${/\d+/.exec(messages.at(-1).content)}`
    : { calls: [['shell', { command: 'expr 40 + 2' }]] };
}

test('a morning routine and asked-for work reach the phone, and the person takes over one chat', async () => {
  const provider = await startProvider(model);
  onTestFinished(provider.close);
  const home = webhookHome({
    AGENT_COMMAND: '',
    WEBHOOK_COMMAND: '',
    ...provider.env,
    OWNER_CHATS: `telegram:${OWNER}`,
  });
  stopSchedulerAfter(home);
  const { sent, write } = await bridgeFor(home, [], '*');
  const phone = (id: number) => sent.filter(({ chat_id }) => chat_id === id).map(({ text }) => text);
  const screen = await openDashboard(home, { columns: 120, rows: 40 });

  screen.press('3', 'n');
  await screen.waitFor('New routine');
  screen.type('What is on today?\tdaily 7am\ttelegram:100\r');
  await screen.waitFor(/Sends to +telegram:100/);
  // A night passes.
  const state = JSON.parse(home.read('cache/routines-state.json'));
  state.routines[0].counted -= 86_400;
  home.write('cache/routines-state.json', state);
  screen.press('S');
  await expect.poll(() => phone(OWNER)).toEqual(['Good morning: two repairs are due.']);

  write(direct(OWNER, 'How many bikes do we have?'));
  await expect.poll(() => phone(OWNER)).toHaveLength(3);
  expect(phone(OWNER)).toContain('On it.');
  const [, code] = /expr 40 \+ 2\n\nAnswer \/approve (\w+)/.exec(phone(OWNER).join('\n'));
  write(direct(OWNER, `/approve@shop_bot ${code}`));
  await expect.poll(() => phone(OWNER)).toContainEqual(expect.stringMatching(/^Sub-agent .* finished:\n\nBikes: 42$/));

  write(direct(CUSTOMER, '/spawn when do you open?'));
  await expect.poll(() => phone(CUSTOMER)).toEqual(['We open at nine.']);
  screen.press('1');
  await screen.waitFor('Cook telegram:200');
  screen.press('g');
  await selectedRow(screen, 'telegram:200');
  screen.press('space');
  await screen.waitFor('Paused telegram:200');
  write(direct(CUSTOMER, 'I want my money back'));
  await screen.waitFor('I want my money back');
  screen.press('R');
  await screen.waitFor('Reply to telegram:200');
  write(direct(OTHER, 'Are you open?'));
  await expect.poll(() => phone(OTHER)).toEqual(['We open at nine.']);
  screen.type('I will refund it today.\r');
  await expect.poll(() => phone(CUSTOMER)).toEqual(['We open at nine.', 'I will refund it today.']);

  await selectedRow(screen, 'telegram:200');
  screen.press('space');
  await screen.waitFor('Unpaused telegram:200');
  write(direct(CUSTOMER, 'When?'));
  await expect.poll(() => phone(CUSTOMER).at(-1)).toBe('As promised, today.');
  expect(await texts(home, 'telegram', '200')).toHaveLength(6);
  expect(phone(OWNER)).toHaveLength(5);
});
