import { expect, test } from 'vitest';
import { mend } from '../../src/app/mend.ts';
import { namesIn } from '../../src/base/files/files.ts';
import { acknowledgeOutgoing, offerOutgoing } from '../../src/chats/outbox/hand-over.ts';
import { readOutbox } from '../../src/chats/outbox/outbox-store.ts';
import { sendAsPerson } from '../../src/chats/outbox/send-turn.ts';
import { outgoingStates } from '../../src/chats/outbox/turn-states.ts';
import { replayDelivery } from '../../src/webhook/replay-delivery.ts';
import { readDeliveries } from '../../src/webhook/webhook-log.ts';
import type { Home } from '../helpers/home.ts';
import { TOKEN, webhookHome } from '../webhook/server.ts';
import { PATIENCE } from './scale.ts';
import { untilKilled } from './tripwire.ts';

const SMS = { channel: 'sms', chatId: '1' };

/** Runs a server for as long as `use` does. A call gives undefined once the server is dead. */
async function withServer(home: Home, armed, use: (call) => Promise<void>) {
  const { child, output, done } = home.start(['webhook', 'serve'], armed);
  await expect.poll(() => output.stdout || child.signalCode || output.stderr).toMatch(/listening|SIGKILL/);
  const [url] = /http:\S+/.exec(output.stdout) ?? [];
  const headers = { 'x-arka-token': TOKEN };
  if (url) {
    await use((path, body) =>
      fetch(new URL(path, url), { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) })
        .then((response) => response.json())
        .catch(() => undefined),
    );
  }
  child.kill('SIGTERM');
  await done;
}

test('kills lose no accepted message, though its bridge never tries again', PATIENCE, async () => {
  const home = webhookHome({ AGENT_COMMAND: 'tail -n 1 | grep -o "inbox.*"' });
  const inbox = `${home.cache}/webhook-inbox`;
  const accepted = new Set<string>();
  const replies: string[] = [];
  await untilKilled(home, 'Inbox', 'webhook', async (text, armed) => {
    await withServer(home, armed, async (call) => {
      const posts = ['a', 'b', 'c'].map((end) => call('inbox', { source: 'sms', chat_id: '1', text: text + end }));
      for (const reply of await Promise.all(posts)) if (reply) replies.push(reply.output);
    });
    for (const name of namesIn(inbox, '.json')) accepted.add(JSON.parse(home.read(`${inbox}/${name}`)).text);
  });

  await mend(home.context());
  const failed = readDeliveries(home.context(), 10_000).filter(({ outcome }) => outcome === 'failed');
  // A kill just after a reply has left cannot be told from one just before, and the person is told so.
  const arrived = failed.filter(({ text }) => replies.includes(text));
  for (const { detail } of arrived) expect(detail).toContain('may not have gone out');
  for (const { id } of failed.filter((each) => !arrived.includes(each))) await replayDelivery(home.context(), id);
  const queued = readOutbox(home.context()).messages.map(({ text }) => text);
  const all = [...new Set([...accepted, ...replies])].sort();
  const turns = await home.turns('sms', '1');
  const said = (role: string) => turns.flatMap((turn) => (turn.role === role ? turn.text : [])).sort();
  expect(accepted.size).toBeGreaterThan(0);
  expect({ asked: said('user'), answered: said('assistant'), sent: [...replies, ...queued].sort() }).toEqual({
    asked: all,
    answered: all,
    sent: all,
  });
});

test('kills lose nothing queued, and offer nothing again that was acknowledged', PATIENCE, async () => {
  const home = webhookHome();
  const queued: string[] = [];
  const acknowledged = new Set<string>();
  const offered = new Set<string>();
  const take = (messages: { id: string }[]) =>
    messages.map(({ id }) => {
      expect(acknowledged).not.toContain(id);
      offered.add(id);
      return id;
    });
  /** What a bridge would be offered once every earlier offer has run out. */
  const drain = async () => {
    const context = { ...home.context(), now: () => Date.now() / 1000 + 61 };
    for (
      let ids = take(await offerOutgoing(context, 'sms'));
      ids.length > 0;
      ids = take(await offerOutgoing(context, 'sms'))
    ) {
      await acknowledgeOutgoing(context, ids);
      for (const id of ids) acknowledged.add(id);
    }
  };

  await untilKilled(home, 'Send', 'session', async (text, armed) => {
    const { code, stdout } = await home.run(['session', 'send', 'sms', '1', text, '--json'], armed);
    if (code === 0) queued.push(JSON.parse(stdout).id);
  });
  await drain();
  await untilKilled(home, 'Outbox', 'webhook', async (text, armed) => {
    for (const end of ['a', 'b']) queued.push(await sendAsPerson(home.context(), SMS, text + end));
    await withServer(home, armed, async (call) => {
      const ids = take((await call('outbox?source=sms'))?.messages ?? []);
      if (await call('outbox/ack', { ids })) for (const id of ids) acknowledged.add(id);
    });
    await drain();
  });

  expect(queued.filter((id) => !offered.has(id))).toEqual([]);
  // A `session send` that was killed may have stored its turn and not queued it. That shows as failed.
  const states = (await home.turns('sms', '1')).map(outgoingStates(home.context(), SMS));
  expect(states.filter((state) => state !== 'failed')).toEqual([...offered].map(() => 'sent'));
});
