// An ACP agent on the official SDK that plays the JSON file it is given, and notes what it hears beside that file.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { agent, ndJsonStream, RequestError } from '@agentclientprotocol/sdk/unstable';

const script = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const beside = (name) => join(dirname(process.argv[2]), name);
const sessionId = 'session-1';
const modes = {
  currentModeId: 'bold',
  availableModes: (script.modes ?? ['bold', 'default']).map((id) => ({ id, name: id })),
};
const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ kind, optionId: kind, name: kind }));
const models = ['small', 'large'].map((value) => ({ value, name: value }));
const configOptions = [
  { id: 'm', name: 'Model', category: 'model', type: 'select', currentValue: 'small', options: models },
];
let cancelled = false;

const hear = (method, params) =>
  appendFileSync(beside('heard'), `${JSON.stringify({ method, at: Date.now(), ...params })}\n`);
const send = (client, update) => client.notify('session/update', { sessionId, update });
const say = (client, text) => send(client, { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });

async function play(client, step) {
  if (typeof step === 'string') return say(client, step);
  if (step.sessionUpdate) return send(client, step);
  if (step.print) process.stdout.write(step.print);
  if (step.child) writeFileSync(beside('child'), `${spawn('sleep', ['60'], { detached: true, stdio: 'ignore' }).pid}`);
  if (step.until) while (!cancelled && !existsSync(beside(step.until))) await sleep(10);
  if (step.after) await send(client, step.after);
  while (step.stepEvery && !cancelled) {
    await send(client, { sessionUpdate: 'tool_call', toolCallId: `${Date.now()}`, title: `At ${Date.now()}.` });
    await sleep(step.stepEvery);
  }
  if (step.crash) process.stderr.write(`${step.crash}\n    at somewhere\n`, () => process.exit(3));
  if (step.crash) await sleep(60_000);
  if (!step.ask) return;
  const { outcome } = await client.request('session/request_permission', { sessionId, toolCall: step.ask, options });
  hear('permission', { id: step.ask.toolCallId, answer: outcome.optionId ?? outcome.outcome });
  const status = outcome.optionId === 'allow_once' ? 'completed' : 'failed';
  await send(client, { sessionUpdate: 'tool_call_update', toolCallId: step.ask.toolCallId, status, content: [] });
}

const handlers = {
  initialize: () => ({
    protocolVersion: script.version ?? 1,
    agentCapabilities: { loadSession: script.loads ?? true },
    _meta: { steering: { supported: script.steers } },
  }),
  'session/new'() {
    if (script.needsLogin) throw RequestError.authRequired();
    hear('room', { env: process.env, cwd: process.cwd() });
    return { sessionId, modes, configOptions };
  },
  async 'session/load'({ client }) {
    if (script.forgets) throw RequestError.resourceNotFound(sessionId);
    await say(client, 'A replay.');
    return { modes, configOptions };
  },
  'session/set_mode': () => ({}),
  'session/set_config_option'({ params }) {
    if (!models.some(({ value }) => value === params.value)) throw RequestError.invalidParams();
    return { configOptions };
  },
  async 'session/prompt'({ client }) {
    const number = readFileSync(beside('heard'), 'utf8').split('"session/prompt"').length - 2;
    const steps = script.turns[number] ?? script.turns.at(-1);
    await Promise.all((steps[0]?.together ?? []).map((step) => play(client, step)));
    for (const step of steps) if (!cancelled) await play(client, step);
    return { stopReason: cancelled ? 'cancelled' : 'end_turn', ...steps.at(-1)?.end };
  },
};

const app = agent({ name: 'scripted' });
for (const [method, handle] of Object.entries(handlers)) {
  app.onRequest(method, (context) => {
    hear(method, context.params);
    return handle(context);
  });
}
app.onRequest(
  '_session/steering',
  (params) => params,
  ({ params }) => {
    hear('steering', params);
    return { outcome: 'injected' };
  },
);
app.onNotification('session/cancel', () => {
  hear('session/cancel');
  cancelled = true;
});
await app.connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin))).closed;
process.exit();
