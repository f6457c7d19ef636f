import { expect, test } from 'vitest';
import { deleteSession } from '../../../src/app/delete-session.ts';
import { chatOf } from '../../../src/chats/chat.ts';
import { offerOutgoing } from '../../../src/chats/outbox/hand-over.ts';
import { readOutbox } from '../../../src/chats/outbox/outbox-store.ts';
import { readPauses } from '../../../src/chats/pause.ts';
import { pushTurn } from '../../../src/chats/push-turn.ts';
import { momentsOf, readWholeTranscript } from '../../../src/chats/transcript/transcript.ts';
import { deliverMessage } from '../../../src/webhook/inbox/deliver-message.ts';
import { Inbox } from '../../../src/webhook/inbox/inbox.ts';
import { type Home, makeHome } from '../../helpers/home.ts';
import { BRIDGE, serve, webhookHome } from '../../webhook/server.ts';
import { PATIENCE } from '../scale.ts';
import { command, cutThePower, playSteps } from './cut.ts';
import { Disk } from './disk.ts';

const SMS = chatOf('sms', '1');
const textsIn = (home: Home) =>
  momentsOf(readWholeTranscript(home.context(), SMS)).map((moment) => String(moment.text ?? '---').slice(0, 20));

test('a power cut keeps each push, reset, undo, pause, send and delete whole or not at all', PATIENCE, async () => {
  const home = makeHome({ MESSAGE_SESSION_MAX_TURNS: '4' });
  const disk = new Disk(home.root);
  const session = (verb: string, ...rest: string[]) => command(home, disk, 'session', verb, 'sms', '1', ...rest);
  // Two of these are more than the window keeps of the history.
  const long = (word: string) => session('push', 'user', `${word} ${'é'.repeat(2500)}`);
  const steps = [
    long('one'),
    long('two'),
    long('three'),
    session('reset'),
    long('four'),
    session('undo'),
    session('pause'),
    session('send', 'five'),
    long('six'),
    session('delete'),
  ];
  const isWhole = await playSteps(disk, steps, () => ({
    history: textsIn(home),
    paused: readPauses(home.context()).paused.length,
    outbox: readOutbox(home.context()).messages.map(({ text }) => text),
  }));
  await cutThePower('History, pause and send', { home, disk, usual: 40 }, async (acknowledged) => {
    const before = textsIn(home);
    // A delete that is cut short leaves the window, so that the chat can be seen and deleted again.
    if (acknowledged === steps.length - 1 && before.length === 4)
      expect(before.map((text) => text.split(' ')[0])).toEqual(['three', 'four', 'five', 'six']);
    else isWhole(acknowledged);
    await pushTurn(home.context(), { chat: SMS, role: 'user', text: 'afterwards' });
    expect(textsIn(home)).toEqual([...before, 'afterwards']);
    await deleteSession(home.context(), SMS);
  });
});

test('no power cut keeps a turn in the history and loses the window that it was stored with', async () => {
  const home = makeHome();
  await pushTurn(home.context(), { chat: SMS, role: 'user', text: 'first' });
  const disk = new Disk(home.root);
  await command(home, disk, 'session', 'push', 'sms', '1', 'user', 'second')();
  disk.acknowledge();
  const outcomes = disk.moments.map((moment) => {
    const files = [...disk.after(moment, (isFolder) => !isFolder)];
    const holdsIt = (name: RegExp) =>
      files.some(([path, { content }]) => name.test(path) && `${content}`.includes('second'));
    return `window ${holdsIt(/sms_1\.json$/)}, history ${holdsIt(/\.history\/.*jsonl$/)}`;
  });
  expect(outcomes).not.toContain('window false, history true');
  expect(outcomes.at(-1)).toBe('window true, history true');
});

test('a power cut in a prune keeps every newer turn once', PATIENCE, async () => {
  const home = makeHome({ MESSAGE_SESSION_MAX_TURNS: '4' });
  for (const [index, word] of ['old', 'older', 'one', 'two', 'three', 'four', 'five'].entries()) {
    const context = index < 2 ? { ...home.context(), now: () => 1000 } : home.context();
    await pushTurn(context, { chat: SMS, role: 'user', text: `${word} ${'é'.repeat(2500)}` });
  }
  const disk = new Disk(home.root);
  const prune = command(home, disk, 'session', 'prune', '--older-than', '1d');
  const isWhole = await playSteps(disk, [prune], () => ({ history: textsIn(home) }));
  expect(textsIn(home)).toHaveLength(5);
  await cutThePower('Prune', { home, disk, usual: 15 }, isWhole);
});

test('after a power cut the webhook answers no message twice, and offers nothing that was sent', PATIENCE, async () => {
  const engine = 'tail -n 1 | grep -o "message.*"';
  const home = webhookHome({ AGENT_COMMAND: engine, MESSAGE_SESSION_MAX_TURNS: '4' });
  await home.arka('session', 'send', 'mail', '1', 'outgoing');
  const disk = new Disk(home.root);
  const server = await serve(home, disk.env);
  const texts = ['message 1', 'message 2', 'message 3'];
  for (const text of texts) {
    expect((await server.post({ source: 'sms', chat_id: '1', text, message_id: text })).body.output).toBe(text);
    disk.acknowledge();
  }
  const ids = (await server.fetchOutbox('mail')).map(({ id }) => id);
  expect((await server.post({ ids }, { path: '/v1/outbox/ack' })).status).toBe(200);
  disk.acknowledge();
  await server.stop();

  const exchanges = texts.flatMap((text) => [text, text]);
  await cutThePower('Inbox and outbox', { home, disk, usual: 20 }, async (acknowledged) => {
    const context = home.context();
    const answered = Math.min(acknowledged, texts.length);
    expect(textsIn(home).slice(0, answered * 2)).toEqual(exchanges.slice(0, answered * 2));
    // The bridge is not sure of any of them, and sends each again.
    const inbox = new Inbox(context, { maxParallel: 1, maxQueue: 9, maxChatQueue: 9 });
    for (const [index, text] of texts.slice(0, answered + 1).entries()) {
      const { body } = await deliverMessage(context, inbox, { chat: SMS, text, messageId: text }, BRIDGE);
      expect(body).toMatchObject({ output: text, ...(index < answered && { duplicate: true }) });
    }
    expect(textsIn(home)).toEqual(exchanges.slice(0, answered * 2 + 2));
    const offered = await offerOutgoing({ ...context, now: () => Date.now() / 1000 + 61 }, 'mail');
    expect(offered.length).toBeOneOf(acknowledged < 3 ? [1] : acknowledged === 3 ? [0, 1] : [0]);
  });
});
