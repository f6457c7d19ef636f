import { expect, test } from 'vitest';
import { chatOf } from '../../src/chats/chat.ts';
import { pushTurn } from '../../src/chats/push-turn.ts';
import { readSession } from '../../src/chats/read-session.ts';
import { readWholeTranscript } from '../../src/chats/transcript/transcript.ts';
import { type Home, makeHome, untilFile } from '../helpers/home.ts';
import { runsOf, untilAtRest } from './at-rest.ts';
import { PATIENCE } from './scale.ts';
import { runOrDie, untilKilled } from './tripwire.ts';

const chat = chatOf('cli', 'a');
const wordsOf = (turns) => turns.map(({ text }) => text.split(' ')[0]);
const history = (home: Home) => wordsOf(readWholeTranscript(home.context(), chat).turns);
/** Two of these are more than the window keeps of the history, so its file is flushed again and again. */
const long = (word: string) => `${word} ${'é'.repeat(2500)}`;

test('kills lose no turn that has left the window', PATIENCE, async () => {
  const home = makeHome({ MESSAGE_SESSION_MAX_TURNS: '4' });
  for (const word of ['one', 'two']) await pushTurn(home.context(), { chat, role: 'user', text: long(word) });
  await untilKilled(home, 'History', 'session', async (word, armed) => {
    const before = history(home);
    const finished = await runOrDie(home, ['session', 'push', 'cli', 'a', 'user', long(word)], armed);
    expect(history(home)).toBeOneOf([[...before, word], ...(finished ? [] : [before])]);
    expect(wordsOf(readSession(home.context(), chat).turns)).toEqual(history(home).slice(-4));
  });
});

test('a prune that is killed erases the old turns or nothing', PATIENCE, async () => {
  const home = makeHome({ MESSAGE_SESSION_MAX_TURNS: '4' });
  const kept: string[] = [];
  await untilKilled(home, 'Prune', 'session', async (word, armed) => {
    await pushTurn({ ...home.context(), now: () => 1000 }, { chat, role: 'user', text: long(`old${word}`) });
    await pushTurn(home.context(), { chat, role: 'user', text: long(word) });
    kept.push(word);
    const before = history(home);
    expect(before.filter((each) => !each.startsWith('old'))).toEqual(kept);
    const finished = await runOrDie(home, ['session', 'prune', '--older-than', '1d'], armed);
    expect(history(home)).toBeOneOf([kept, ...(finished ? [] : [before])]);
  });
});

test('when a worker is killed, the queue behind it starts once, in order', PATIENCE, async () => {
  const AGENT_COMMAND = `task=$(tail -n 1); echo $task >> "$HOME/started"; ${untilFile(`\${task%x*}x.go`)}; echo $task`;
  const home = makeHome({ AGENT_COMMAND, SUBAGENT_MAX: '1' });
  const tasks: string[] = [];
  await untilKilled(home, 'Queue', 'worker', async (word, armed) => {
    // The first worker starts the second, which is then armed too.
    for (const task of [`${word}1`, `${word}2`]) {
      const args = ['subagent', 'spawn', task, '--queue', '--session-channel', 'cli', '--session-chat-id', 'a'];
      await runOrDie(home, args, task.endsWith('1') ? armed : {});
      tasks.push(task);
    }
    home.write(`${word}.go`, '');
    await untilAtRest(home);
  });

  const started = home.read('started').trim().split('\n');
  expect(started).toEqual(tasks.filter((task) => started.includes(task)));
  const { turns } = readWholeTranscript(home.context(), chat);
  const runs = runsOf(home).reverse();
  expect(runs.map(({ task }) => task)).toEqual(tasks);
  for (const { id, task, outcome } of runs) {
    const told = turns.filter(({ run_id }) => run_id === id);
    expect({ outcome, told }).toMatchObject(outcome ? { outcome: 'lost', told: [{}] } : { told: [{ text: task }] });
  }
});
