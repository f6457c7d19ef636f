import { openToolbox } from '../agents/tools/toolbox.ts';
import { idForChat } from '../agents/usage/chat-names.ts';
import { appendEntry, dayOf, usageFolder } from '../agents/usage/ledger.ts';
import type { Spender } from '../agents/usage/meter.ts';
import type { Context } from '../base/context.ts';
import { LogWriter } from '../base/files/event-log.ts';
import { thisProcess } from '../base/processes/process-identity.ts';
import { randomId } from '../base/text.ts';
import { localStamp } from '../base/time.ts';
import { type Chat, chatLabel } from '../chats/chat.ts';
import { isSilence } from '../chats/silence.ts';
import { storeTurn } from '../chats/store-turn.ts';
import { addRoutine, setRoutineEnabled } from '../routines/change-routines.ts';
import { finishRun } from '../runs/ending/finish-run.ts';
import { settleRun } from '../runs/ending/settle-run.ts';
import type { LoggedEvent, RunEvent } from '../runs/record/run-events.ts';
import { createRun, runPath } from '../runs/record/run-store.ts';
import type { Run } from '../runs/run.ts';
import { recordDelivery } from '../webhook/record-delivery.ts';
import { CHATS, EARLIER, type Exchange } from './chats.ts';
import { MODEL, PRICE, tokensIn } from './model-server.ts';
import { type Script, stepOf, TASKS } from './scripts.ts';

const MINUTE = 60;
const DAY = 86_400;
const DAYS_OF_USAGE = 29;
/** About what the instructions and tools add to each call. */
const PROMPT_TOKENS = 900;
const MINUTES_BETWEEN_CHATS = 7;
const ROUTINE_MINUTES = 5;
const FIRST_ROUTINE_SECONDS = 17;

/** Storage takes its timestamps from the context, so a context with an earlier clock writes backdated records. */
function earlier(context: Context, seconds: number): Context {
  return { ...context, now: () => context.now() - seconds };
}

async function pastCall(context: Context, spender: Spender, input: number, output: number): Promise<void> {
  const folder = usageFolder(context.settings.paths);
  const ts = Math.floor(context.now());
  const call = { ...spender, ts, model: MODEL, chat: spender.chat && (await idForChat(folder, spender.chat)) };
  const cost = (input * PRICE.input + output * PRICE.output) / 1e6;
  appendEntry(folder, dayOf(ts), { ...call, state: 'begun' });
  appendEntry(folder, dayOf(ts), { ...call, state: 'ended', input, output, cost });
}

async function pastExchange(context: Context, exchange: Exchange): Promise<void> {
  const { chat, cue } = exchange;
  const { text = '' } = stepOf(exchange, []);
  const id = randomId();
  const ms = 700 + text.length * 10;
  await storeTurn(earlier(context, ms / 1000), chat, { role: 'user', text: cue, sender: chat.sender, request_id: id });
  await storeTurn(context, chat, { role: 'assistant', text, request_id: id });
  await pastCall(context, { source: 'webhook', chat }, PROMPT_TOKENS, tokensIn(text));
  const outcome = isSilence(text) ? 'silent' : 'answered';
  await recordDelivery(context, { id, chat, text: cue, outcome, status: 200, ms });
}

/** Plays a script with the real tools, but with no worker and no pauses, which would hold up the first frame. */
async function pastRun(context: Context, script: Script, chat: Chat): Promise<void> {
  const { settings } = context;
  const id = randomId();
  const cwd = context.cwd();
  const created = context.now() - script.steps.length * 4;
  const run: Run = {
    id,
    task: script.cue,
    phase: 'running',
    status: 'running',
    deadline: created + settings.subagents.timeout,
    session_channel: chat.channel,
    session_chat_id: chat.chatId,
    created,
    started: created,
    when: localStamp(created),
    attempt: { number: 1, worker: thisProcess(), engine: MODEL },
    cwd,
  };
  await createRun(settings.paths.subagents, run);
  const log = new LogWriter<LoggedEvent>(runPath(settings.paths.subagents, id, 'log'));
  const emit = (event: RunEvent): void => log.append({ ...event, ts: context.now() });
  const { signal } = new AbortController();
  const toolbox = await openToolbox(settings, { allow: [] }, { cwd, job: id, signal, emit });
  const outputs: string[] = [];
  emit({ type: 'start', attempt: 1, engine: MODEL });
  for (const _step of script.steps) {
    const step = stepOf(script, outputs);
    if (step.text) emit({ type: 'text', text: step.text });
    const [input, output] = [PROMPT_TOKENS + tokensIn(outputs), tokensIn(step)];
    emit({ type: 'usage', input, output });
    await pastCall(context, { source: 'run', chat, run: id }, input, output);
    if (step.call) outputs.push((await toolbox.call(...step.call)).output);
  }
  await toolbox.close();
  log.close();
  await finishRun(context, run, {});
  await settleRun(context, id);
}

async function addRoutines(context: Context): Promise<void> {
  const cwd = context.cwd();
  const logCheck = { name: 'log-check', schedule: `every ${ROUTINE_MINUTES}m`, task: TASKS.logCheck.cue, cwd };
  // An interval counts from when the routine was added.
  const almostDue = earlier(context, ROUTINE_MINUTES * MINUTE - FIRST_ROUTINE_SECONDS);
  await addRoutine(almostDue, { ...logCheck, to: chatLabel(CHATS.ops) });
  await addRoutine(context, { name: 'todos', schedule: 'weekdays 09:00', task: TASKS.todos.cue, cwd });
  await addRoutine(context, { name: 'notes', schedule: 'fri 16:00', task: TASKS.releaseNotes.cue, cwd });
  await setRoutineEnabled(context, 'notes', false);
}

/** What the first frame shows: a month of costs, the last hours of chats, requests and sub-agents, and the routines. */
export async function writeHistory(context: Context): Promise<void> {
  for (let days = DAYS_OF_USAGE; days > 0; days--) {
    // Uneven, so that the chart has a shape.
    const input = 12_000 + ((days ** 3 * 7919) % 31_000);
    await pastCall(earlier(context, days * DAY), { source: 'routine', routine: 'todos' }, input, 600);
  }
  for (const [script, minutes] of [[TASKS.todos, 130] as const, [TASKS.releaseNotes, 70] as const]) {
    const text = `${script.cue}, please.`;
    await storeTurn(earlier(context, (minutes + 1) * MINUTE), CHATS.own, { role: 'user', text });
    await pastRun(earlier(context, minutes * MINUTE), script, CHATS.own);
  }
  for (const [index, exchange] of EARLIER.entries()) {
    await pastExchange(earlier(context, ((EARLIER.length - index) * MINUTES_BETWEEN_CHATS - 4) * MINUTE), exchange);
  }
  await addRoutines(context);
}
