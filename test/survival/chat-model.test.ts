import { rmSync } from 'node:fs';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { previewPrompt } from '../../src/chats/answer/preview-prompt.ts';
import { chatOf } from '../../src/chats/chat.ts';
import { readOutbox } from '../../src/chats/outbox/outbox-store.ts';
import { sendAsPerson, sendStoredTurn } from '../../src/chats/outbox/send-turn.ts';
import { readPauses, setPaused } from '../../src/chats/pause.ts';
import { pushTurn } from '../../src/chats/push-turn.ts';
import { readContext } from '../../src/chats/read-session.ts';
import { locateSession } from '../../src/chats/session-store.ts';
import { storeTurn } from '../../src/chats/store-turn.ts';
import { momentsOf, readTranscript, readWholeTranscript } from '../../src/chats/transcript/transcript.ts';
import { createSession } from '../../src/chats/upkeep/create-session.ts';
import { resetSession, undoReset } from '../../src/chats/upkeep/reset-session.ts';
import { deliverMessage } from '../../src/webhook/inbox/deliver-message.ts';
import { Inbox } from '../../src/webhook/inbox/inbox.ts';
import { makeHome } from '../helpers/home.ts';
import { startProvider } from '../helpers/provider.ts';
import { pythonPush, pythonReset } from '../helpers/python.ts';
import { BRIDGE } from '../webhook/server.ts';
import { ChatModel } from './chat-model.ts';
import { PATIENCE, SEED, scaled } from './scale.ts';

const WINDOW = 4;
/** Two guests whose names make the same file name. Python Arka knows only the first one's file. */
const CHATS = [chatOf('sms', 'a_b'), chatOf('sms', 'a b')];

const wordsIn = (text: string) => [...new Set(text.match(/\bw\d+(?:re)?x\b/g))];
const wordOf = (moment) => (moment.text === undefined ? '---' : wordsIn(moment.text)[0]);
// Every turn has "parcel", so a question about it recalls any that it may.
const said = (word: string, padding = 20) => `${word} parcel${' and so on'.repeat(padding)}`;

/** Each does one thing to the chat and to its model. */
const STEPS = {
  async push({ context, chat, model, word }) {
    await pushTurn(context, { chat, role: 'user', text: said(word) });
    model.push(word);
  },
  async pushLong({ context, chat, model, word }) {
    await pushTurn(context, { chat, role: 'assistant', text: said(word, 500) });
    model.push(word);
  },
  async aside({ context, chat, model, word }) {
    await storeTurn(context, chat, { role: 'user', author: 'person', text: said(word), private: true });
    model.push(word, true);
  },
  async result({ context, chat, model, word }) {
    await storeTurn(context, chat, { role: 'assistant', text: said(word), run_id: 'run' });
    model.push(word, true);
  },
  async reset({ context, chat, model }) {
    await resetSession(context, chat);
    model.reset();
  },
  async undo({ context, chat, model }) {
    if (model.stretches.length === 1) return expect(undoReset(context, chat)).rejects.toThrow('No reset to undo');
    expect((await undoReset(context, chat)).turns).toBe(model.stretches.at(-2).length);
    model.undo();
  },
  async pause({ context, chat, model }) {
    model.paused = !model.paused;
    expect(await setPaused(context, chat, model.paused)).toBe(true);
  },
  async send({ context, chat, model, word }) {
    await sendAsPerson(context, chat, said(word));
    model.push(word);
    model.outbox.push(word);
  },
  async sendResult({ context, chat, model }) {
    const turn = readWholeTranscript(context, chat).turns.find((each) => each.run_id && each.private);
    if (!turn) return;
    await sendStoredTurn(context, chat, turn.turn_id);
    model.stretches.flat().find(({ word }) => word === wordOf(turn)).isPrivate = false;
    model.outbox.push(wordOf(turn));
    model.unseen = 0;
  },
  async message({ context, chat, model, word, provider }) {
    const calls = provider.requests.length;
    const inbox = new Inbox(context, { maxParallel: 1, maxQueue: 1, maxChatQueue: 1 });
    await deliverMessage(context, inbox, { chat, text: word }, BRIDGE);
    model.push(word);
    const prompts = provider.requests.slice(calls).map(({ body }) => wordsIn(body.replaceAll('\\n', ' ')));
    expect(prompts).toEqual(model.paused ? [] : [model.shared]);
    if (!model.paused) model.push(word.replace('x', 'rex'));
  },
  pythonPush({ home, chat, model, word }) {
    if (chat !== CHATS[0] || model.unseen === WINDOW) return;
    pythonPush(home, chat, said(word));
    model.pushByPython(word);
  },
  pythonReset({ home, chat, model }) {
    if (chat !== CHATS[0]) return;
    pythonReset(home, chat);
    model.resetByPython();
  },
};

async function expectAsModelled(home, chat, model: ChatModel) {
  const context = home.context({ MESSAGE_SESSION_CONTEXT_TOKENS: '500' });
  const isOwn = (each) => (each.chat_id ?? each.chat.chatId) === chat.chatId;
  expect({
    transcript: momentsOf(readWholeTranscript(context, chat)).map(wordOf),
    count: readTranscript(context, chat, 1).turn_count,
    // What Python Arka would build a prompt from.
    window: locateSession(home.sessions, chat).value.turns.map(wordOf),
    paused: readPauses(context).paused.some(isOwn),
    outbox: readOutbox(context).messages.filter(isOwn).map(wordOf),
  }).toEqual({
    transcript: model.transcript,
    count: model.current.length,
    window: model.shared.slice(-WINDOW),
    paused: model.paused,
    outbox: model.outbox,
  });
  const { parts } = await previewPrompt(context, { chat, text: 'Where is the parcel?' });
  for (const told of [parts.map(({ text }) => text).join(' '), readContext(context, chat).text]) {
    expect(model.shared).toEqual(expect.arrayContaining(wordsIn(told)));
    expect(wordsIn(told)).toEqual(expect.arrayContaining(model.shared.slice(-1)));
  }
}

test(
  "any steps, ours or Python's, agree with a model, and no guest is told a private turn or another's",
  PATIENCE,
  async () => {
    const provider = await startProvider(({ messages }) => wordsIn(messages.at(-1).content).at(-1).replace('x', 'rex'));
    onTestFinished(provider.close);
    const home = makeHome({ ...provider.env, MESSAGE_SESSION_MAX_TURNS: String(WINDOW), WEBHOOK_CHAT_LIMIT: '0' });
    const context = home.context();
    const step = fc.tuple(fc.constantFrom(...Object.keys(STEPS)), fc.constantFrom(0, 0, 0, 1));
    const property = fc.asyncProperty(fc.array(fc.noBias(step), { maxLength: 30, size: 'max' }), async (script) => {
      rmSync(home.sessions, { recursive: true, force: true });
      const models = CHATS.map(() => new ChatModel());
      for (const chat of CHATS) await createSession(context, chat);
      for (const [index, [name, which]] of script.entries()) {
        await STEPS[name]({ home, context, provider, chat: CHATS[which], model: models[which], word: `w${index}x` });
        for (const [each, chat] of CHATS.entries()) await expectAsModelled(home, chat, models[each]);
      }
    });
    await fc.assert(property, { seed: SEED, numRuns: scaled(25) });
  },
);
