import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { usageReport } from '../../src/agents/usage/report.ts';
import { isAlive } from '../../src/base/processes/process-identity.ts';
import { chatOf } from '../../src/chats/chat.ts';
import { pushTurn } from '../../src/chats/push-turn.ts';
import { readSession } from '../../src/chats/read-session.ts';
import { undoableCount } from '../../src/chats/session.ts';
import { activeSubagents, listSubagents } from '../../src/runs/list-subagents.ts';
import { readClaims } from '../../src/runs/queue/open-runs.ts';
import { type Home, makeHome } from '../helpers/home.ts';
import { type Provider, startProvider } from '../helpers/provider.ts';
import { PATIENCE } from './scale.ts';
import { runOrDie, type tripwire, untilKilled } from './tripwire.ts';

// Six lanes work at once, four of them in one chat, and each has its processes killed.

const TOKEN = 'survival-test-token';

const shared = chatOf('cli', 'shared');
const turnsOf = (home: Home) => readSession(home.context(), shared).turns;

type Round = (home: Home, text: string, armed: ReturnType<typeof tripwire>, acknowledged: string[]) => Promise<void>;

const push: Round = async (home, text, armed, acknowledged) => {
  if (await runOrDie(home, ['session', 'push', 'cli', 'shared', 'user', text], armed))
    acknowledged.push(`user ${text}`);
};

const reset: Round = async (home, text, armed) => {
  const chat = chatOf('cli', 'reset');
  const { session: before } = await pushTurn(home.context(), { chat, role: 'user', text });
  const finished = await runOrDie(home, ['session', 'reset', 'cli', 'reset'], armed);
  const after = readSession(home.context(), chat);
  if (!finished && after.turns.length > 0) expect(after).toEqual(before);
  else expect([after.turns, undoableCount(after)]).toEqual([[], before.turns.length]);
};

/** Two lanes spawn under a cap of two, so one stuck slot is a refusal. */
const spawn: Round = async (home, text, armed, acknowledged) => {
  const args = ['subagent', 'spawn', text, '--session-channel', 'cli', '--session-chat-id', 'shared'];
  if (await runOrDie(home, args, armed)) acknowledged.push(`run ${text}`);
  const find = () => listSubagents(home.context(), 500).items.find(({ task }) => task === text);
  const isOpen = async () => {
    // A starter that was killed between admitting a run and starting it leaves that to the next command.
    if (find()?.phase === 'queued') await home.arka('subagent', 'status');
    const run = find();
    return run !== undefined && (!run.attempt.worker || isAlive(run.attempt.worker));
  };
  await expect.poll(isOpen, { timeout: 60_000 }).toBe(false);
};

/** As a bridge would, sends again under the same message id once a dead server is back. */
const webhook: Round = async (home, text, armed, acknowledged) => {
  const waiting = [`${text}a`, `${text}b`];
  for (const options of [armed, {}]) {
    const { child, output, done } = home.start(['webhook', 'serve'], options);
    await expect.poll(() => output.stdout || child.signalCode || output.stderr).toMatch(/listening|SIGKILL/);
    const [url] = /http:\S+/.exec(output.stdout) ?? [];
    while (url && waiting[0]) {
      const body = JSON.stringify({ text: waiting[0], message_id: waiting[0], source: 'cli', chat_id: 'shared' });
      const reply = await fetch(url, { method: 'POST', headers: { authorization: `Bearer ${TOKEN}` }, body })
        .then((response) => response.json())
        .catch(() => undefined);
      if (!reply) break;
      // Another lane's command has found the dead server's message, and is rescuing it.
      if (reply.error === 'this message is being answered') continue;
      expect(reply).toMatchObject({ ok: true, output: waiting[0] });
      acknowledged.push(`user ${waiting[0]}`, `assistant ${waiting[0]}`);
      waiting.shift();
    }
    child.kill('SIGTERM');
    if ((await done).code === 0) break;
  }
  expect(waiting).toEqual([]);
};

/** A call that reached the model is on record once, whenever its process died, and one that was answered has its cost. */
function askModel(provider: Provider): Round {
  const env = { ...provider.env, AGENT_COMMAND: '', MODEL_PRICES: 'test-model=10000/0' };
  const recorded = (home: Home) =>
    usageReport(home.context(), { by: 'model', limit: 9 }).rows.find(({ name }) => name === 'openai/test-model');
  return async (home, text, armed) => {
    const [before, requests] = [recorded(home), provider.requests.length];
    const finished = await runOrDie(home, ['ask', text], { env: { ...armed.env, ...env } });
    const added = (field: string) => (recorded(home)?.[field] ?? 0) - (before?.[field] ?? 0);
    expect(added('calls')).toBeOneOf([provider.requests.length - requests, 1]);
    expect(added('cost') + added('unknown_cost_calls')).toBe(added('calls'));
    if (finished) expect(added('cost')).toBe(1);
  };
}

const lanesWith = (provider: Provider) => [
  { name: 'Push', role: 'session', round: push },
  { name: 'Reset', role: 'session', round: reset },
  { name: 'Spawn', role: 'subagent', round: spawn },
  { name: 'Worker', role: 'worker', round: spawn },
  { name: 'Webhook', role: 'webhook', round: webhook },
  { name: 'Usage', role: 'ask', round: askModel(provider) },
];

function expectWholeFiles(home: Home) {
  const names = [home.config, home.cache].flatMap((folder) =>
    (readdirSync(folder, { recursive: true }) as string[]).map((name) => join(folder, name)),
  );
  // A writer that had met a torn file would have kept it aside.
  expect(names.filter((name) => name.includes('.damaged-'))).toEqual([]);
  for (const name of names.filter((each) => each.endsWith('.json'))) JSON.parse(home.read(name));
}

function expectOneTurnPerRun(home: Home) {
  const turns = turnsOf(home);
  const runs = listSubagents(home.context()).items;
  for (const { id, task, status, outcome, result, posted } of runs) {
    const told = turns.filter((turn) => turn.run_id === id).map(({ role, text }) => ({ role, text }));
    const done = { status: 'done', result: task, told: [{ role: 'assistant', text: task }] };
    const lost = { outcome: 'lost', told: [{ role: 'system' }] };
    expect({ status, outcome, result, told, posted }).toMatchObject({ ...(outcome ? lost : done), posted: true });
  }
  return runs;
}

test('kills lose no acknowledged turn, tear no file, repeat no result and leave nothing stuck', PATIENCE, async () => {
  const home = makeHome({
    AGENT_COMMAND: 'tail -n 1',
    WEBHOOK_COMMAND: `tail -n 1 | sed 's/^.user. //'`,
    MESSAGE_SESSION_MAX_TURNS: '1000000',
    SUBAGENT_MAX: '2',
    WEBHOOK_ENABLED: '1',
    WEBHOOK_TOKEN: TOKEN,
    WEBHOOK_PORT: '0',
  });
  const acknowledged: string[] = [];
  const provider = await startProvider(['ok']);
  onTestFinished(provider.close);
  const lanes = await Promise.allSettled(
    lanesWith(provider).map(({ name, role, round }) =>
      untilKilled(home, name, role, (text, armed) => round(home, text, armed, acknowledged)),
    ),
  );
  for (const lane of lanes) if (lane.status === 'rejected') throw lane.reason;

  await Promise.all(['last 1', 'last 2'].map((task) => spawn(home, task, { env: {} }, acknowledged)));
  await home.arka('session', 'push', 'cli', 'shared', 'user', 'last');
  expect([activeSubagents(home.context()), readClaims(home.subagents)]).toEqual([[], []]);
  expectWholeFiles(home);
  const runs = expectOneTurnPerRun(home);
  const stored = [
    ...turnsOf(home).map(({ role, text }) => `${role} ${text}`),
    ...runs.map(({ task }) => `run ${task}`),
  ];
  expect(stored).toEqual([...new Set(stored)]);
  expect(acknowledged.filter((each) => !stored.includes(each))).toEqual([]);
});
