import { expect, test } from 'vitest';
import { amendTurn } from '../../src/chats/amend-turn.ts';
import { changeChat } from '../../src/chats/change-chat.ts';
import { chatOf } from '../../src/chats/chat.ts';
import { TranscriptPager } from '../../src/chats/history/pager.ts';
import { timeline } from '../../src/chats/history/timeline.ts';
import { readHistory } from '../../src/chats/read-session.ts';
import { resetSession, undoReset } from '../../src/chats/upkeep/reset-session.ts';
import { makeHome } from '../helpers/home.ts';

const chat = chatOf('sms', '1');
const nameOf = (moment) => moment.turn_id ?? `reset ${moment.ts}`;

async function longChat() {
  const context = makeHome().context();
  let count = 0;
  const add = (turns: number) =>
    changeChat(context, chat, (open) => {
      for (const end = count + turns; count < end; count++) {
        const text = `\n{"event":"undo"}\n${'é'.repeat(count === 333 ? 90_000 : count)}`;
        open.add({ turn_id: `t${count}`, role: 'user', text, private: count === 5 });
      }
    });
  for (const turns of [100, 200, 300]) {
    await add(turns);
    await resetSession(context, chat);
  }
  await add(400);
  await undoReset(context, chat);
  await undoReset(context, chat);
  await amendTurn(context, chat, 't5', { private: false });
  return { add, history: () => readHistory(context, chat).history };
}

test.each(['earlier', 'later'])('paging %s shows each moment as it now stands, and holds few', async (step) => {
  const { history } = await longChat();
  const all = [...timeline(history())].reverse();
  const pager = new TranscriptPager(history());
  if (step === 'later') pager.toStart();
  const seen = new Set();
  for (let isDone = false; !isDone; pager[step]()) {
    const from = all.findIndex((moment) => nameOf(moment) === nameOf(pager.moments[0]));
    expect(pager.moments).toEqual(all.slice(from, from + pager.moments.length));
    expect(pager.moments.length).toBeLessThan(200);
    for (const moment of pager.moments) seen.add(nameOf(moment));
    isDone = step === 'later' ? pager.atEnd : pager.atStart;
  }
  expect(seen.size).toBe(1001);
});

test('goes to any turn, keeps its place as turns are added, and follows when told to', async () => {
  const { add, history } = await longChat();
  const pager = new TranscriptPager(history());
  expect([pager.toTurn('t333'), pager.toTurn('t33x')]).toEqual([true, false]);
  const held = pager.moments;
  await add(1);
  pager.follow(history(), false);
  expect(pager.moments).toEqual(held);
  pager.follow(history(), true);
  expect(nameOf(pager.moments.at(-1))).toBe('t1000');
});
