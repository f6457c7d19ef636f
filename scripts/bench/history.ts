import type { Agent } from '../../src/agents/agent.ts';
import { type Context, createContext } from '../../src/base/context.ts';
import { changeChat } from '../../src/chats/change-chat.ts';
import { type Chat, chatOf } from '../../src/chats/chat.ts';
import { buildPrompt, type Prompt } from '../../src/chats/prompt/build-prompt.ts';
import { readMemory } from '../../src/chats/prompt/memory.ts';
import { storeTurn } from '../../src/chats/store-turn.ts';
import { type Conversation, sampleConversation } from './conversation.ts';
import { ARKA, type Home, withEmptyHome } from './home.ts';
import { timeFirstHit } from './rare-words.ts';
import { type Bench, besideNode, median, milliseconds, repeat, timed } from './report.ts';

const AGENT: Agent = { label: 'command', reason: '', engine: { kind: 'command', source: '' } };

export async function storeChat(context: Context, chat: Chat, length: number, seed: number): Promise<Conversation> {
  const conversation = sampleConversation(length, seed, context.now());
  await changeChat(context, chat, (open) => open.replaceHistory(conversation.turns));
  return conversation;
}

function promptOf(context: Context, chat: Chat, text: string): Promise<Prompt> {
  return buildPrompt(context, {
    agent: AGENT,
    memory: readMemory(context, chat, false),
    message: { role: 'user', text },
  });
}

async function judgePrompts({ report, scaled }: Bench, context: Context): Promise<void> {
  const found: boolean[] = [];
  for (const seed of [1, 2, 3]) {
    const chat = chatOf('recall', `${seed}`);
    for (const { text, evidence } of (await storeChat(context, chat, 1000, seed)).questions) {
      const { recent, recalled } = await promptOf(context, chat, text);
      found.push(evidence.every((id) => [...recent, ...recalled].some(({ turn_id }) => turn_id === id)));
    }
  }
  const share = found.filter(Boolean).length / found.length;
  const what = 'Questions with all their evidence in a prompt of 8,000 tokens';
  report.judge(what, `${Math.round(share * 100)}%`, { text: '≥ 80%', met: share >= 0.8 });

  const growing = chatOf('recall', 'growing');
  const requests = await repeat(60, async (round) => {
    const { request } = await promptOf(context, growing, `Question ${round}`);
    await storeTurn(context, growing, { role: 'user', text: `Question ${round}` });
    await storeTurn(context, growing, { role: 'assistant', text: `Answer ${round}` });
    return request.history.map((message) => JSON.stringify(message)).join('');
  });
  const kept = requests.slice(1).filter((request, before) => request.startsWith(requests[before] as string)).length;
  report.judge('Requests that begin with the one before', `${kept} of 59`, { text: 'all', met: kept === 59 });

  for (const length of [10_000, 100_000]) {
    const chat = chatOf('recall', `long${length}`);
    const { questions } = await storeChat(context, chat, length, 4);
    const ms = median(
      await repeat(scaled(12), (round) => timed(() => promptOf(context, chat, questions[round]?.text ?? ''))),
    );
    const target = { text: `< ${(length / 100).toLocaleString('en')} ms`, met: ms < length / 100 };
    report.judge(`A prompt with recall, at ${length.toLocaleString('en')} turns`, milliseconds(ms), target);
  }
}

async function judgeLongChats({ report, scaled }: Bench, home: Home, context: Context): Promise<void> {
  for (let seed = 1; seed <= 10; seed++) await storeChat(context, chatOf('long', `${seed}`), 100_000, seed);
  const push = async (): Promise<number> => (await home.run('session push long 10 user Hello'.split(' '))).ms;
  const { ratio, text } = await besideNode(home, scaled(25), push);
  report.judge('`session push` to a chat of 100,000 turns', text, { text: '≤ 2×', met: ratio <= 2 });

  const ms = median(await repeat(scaled(5), () => timeFirstHit(home, 'marathon')));
  const target = { text: '≤ 100 ms', met: ms <= 100 };
  report.judge('First hit in 1,000,000 turns, of a word that is in every chat', milliseconds(ms), target);
}

/** Long chats, in homes of their own, so that no other part meets them. */
export async function measureHistory(bench: Bench): Promise<void> {
  const contextOf = (home: Home): Context =>
    createContext({ ...home.env, MESSAGE_SESSION_CONTEXT_TOKENS: '8000' }, ARKA);
  await withEmptyHome((home) => judgePrompts(bench, contextOf(home)));
  await withEmptyHome((home) => judgeLongChats(bench, home, contextOf(home)));
}
