import { Refusal } from '../../../base/refusal.ts';
import { oneLine, pythonBoolean } from '../../../base/text.ts';
import { localStamp } from '../../../base/time.ts';
import { chatOf } from '../../../chats/chat.ts';
import { type Delivery, type DeliveryResult, gotResponse, VERDICTS } from '../../../webhook/webhook.ts';
import { readDeliveries } from '../../../webhook/webhook-log.ts';
import { webhookStatus } from '../../../webhook/webhook-status.ts';
import type { Call } from '../../call.ts';
import { type Exit, type Group, JSON_OPTION, LIST_OPTIONS } from '../../command.ts';
import { textOrStdin } from '../../input.ts';
import { interruptSignal } from '../../interrupt.ts';
import { print, printJson, warn, warnIfCut } from '../../output.ts';
import { OUTBOX_COMMANDS } from './outbox.ts';

const STOP_WORDS = {
  stopped: 'Webhook stopped.',
  finishing: 'The webhook is answering its last requests, and will then stop. Stop it again to cancel them.',
  not_running: 'The webhook is not running.',
};

function deliveryLine(delivery: Delivery): string {
  const { ts, id, outcome, ms, channel, chat_id, detail, text, replay_of } = delivery;
  const status = gotResponse(delivery) ? delivery.status : '  -';
  const about = [channel && `${channel}:${chat_id}`, detail ?? text, replay_of && `(repeats ${replay_of})`];
  const columns = [localStamp(ts, ' '), id.slice(0, 10), outcome.padEnd(12), status, `${ms} ms`.padStart(8)];
  return [...columns, ...about.flatMap((part) => (part ? oneLine(part) : []))].join('  ');
}

/** On stderr, since scripts parse stdout for the address. */
async function sayWhoAnswers(call: Call): Promise<void> {
  const { whoAnswersGuests } = await import('../../../agents/who-answers-guests.ts');
  warn((await whoAnswersGuests(call.context.settings)).text);
}

const succeeded = ({ outcome }: DeliveryResult): boolean => ['answered', 'silent', 'duplicate'].includes(outcome);

function report(call: Call, result: DeliveryResult): Exit {
  const { outcome, output, ms, detail, reply_went } = result;
  if (call.has('json')) printJson(result);
  else {
    print(output !== '' && output);
    warn(`${outcome} in ${ms} ms${detail ? `: ${detail}` : ''}`);
    warn(reply_went === 'outbox' && 'The reply is queued. `arka webhook outbox` lists it until a bridge has sent it.');
  }
  return succeeded(result) ? 0 : 1;
}

async function replay(call: Call): Promise<Exit> {
  const id = call.optionalArg('ID');
  if (call.has('all') === (id !== undefined)) {
    throw new Refusal('usage', 'give either ID or --all', '`arka webhook log` lists the ids.');
  }
  const { replayable, replayDelivery } = await import('../../../webhook/replay-delivery.ts');
  const signal = interruptSignal();
  if (id !== undefined) return report(call, await replayDelivery(call.context, id, signal));

  const waiting = replayable(call.context);
  const results: DeliveryResult[] = [];
  for (const delivery of waiting) {
    const result = await replayDelivery(call.context, delivery.id, signal);
    results.push(result);
    warn(oneLine(`${delivery.channel}:${delivery.chat_id}: ${result.detail ?? result.outcome}`));
    if (!succeeded(result)) break;
  }
  const done = results.filter(succeeded).length;
  if (call.has('json')) printJson(results);
  else print(waiting.length === 0 ? 'Nothing to replay.' : `Replayed ${done} of ${waiting.length}.`);
  return done === waiting.length ? 0 : 1;
}

export const webhook: Group = {
  fallback: 'status',
  commands: [
    {
      name: 'init',
      summary: 'Turn the webhook on, make a token, and show how to call it',
      options: { 'new-token': { help: 'Replace the token that is already set' } },
      examples: ['arka webhook init'],
      personOnly: true,
      async run(call): Promise<Exit> {
        const { initWebhook } = await import('../../../webhook/init-webhook.ts');
        const { path, madeToken, curl } = await initWebhook(call.context, { newToken: call.has('new-token') });
        print(
          `Saved WEBHOOK_ENABLED=1${madeToken ? ' and a new WEBHOOK_TOKEN' : ''} in ${path}`,
          !madeToken && 'The token that you had still holds. --new-token replaces it.',
          '',
          'Start it with `arka webhook serve --background`, then try:',
          '',
          curl,
        );
        await sayWhoAnswers(call);
      },
    },
    {
      name: 'serve',
      aliases: ['start', 'run'],
      summary: 'Answer messages that bridges post over HTTP',
      options: { background: { short: 'd', help: 'Leave it running, and return once it is listening' } },
      examples: ['arka webhook serve --background', 'WEBHOOK_PORT=9000 arka webhook serve'],
      async run(call): Promise<Exit> {
        if (!call.has('background')) {
          let greeting: Promise<void> | undefined;
          // Wait for the first line, which means that it is listening. A failed start should print only its error.
          await call.launchers.webhook(call.context, (line) => {
            print(line);
            greeting ??= sayWhoAnswers(call);
          });
          return greeting;
        }
        const { startWebhook } = await import('../../../webhook/control-webhook.ts');
        const { pid, url } = await startWebhook(call.context);
        print(`Webhook listening on ${url} (pid ${pid})`);
        await sayWhoAnswers(call);
      },
    },
    {
      name: 'telegram',
      summary: 'Run the bridge between the webhook and the Telegram bot of TELEGRAM_TOKEN',
      examples: ['arka webhook telegram'],
      personOnly: true,
      run: async (call) => (await import('../../../webhook/run-bridge.ts')).runTelegramBridge(call.context),
    },
    {
      name: 'status',
      summary: 'Show whether the webhook is running, and where',
      options: JSON_OPTION,
      examples: ['arka webhook status'],
      run(call): Exit {
        const status = webhookStatus(call.context);
        if (call.has('json')) return printJson(status);
        print(
          `Webhook: ${status.enabled ? 'on' : 'off'}`,
          `Listen: ${status.inbox_url}`,
          `Token configured: ${pythonBoolean(status.token_set)}`,
          status.pid !== '' && `PID: ${status.pid}${status.pid_alive ? '' : ' (not running)'}`,
        );
        warn(status.enabled && !status.running && 'It is not running. Start it: arka webhook serve --background');
      },
    },
    {
      name: 'stop',
      summary: 'Stop the webhook once the messages that it has taken are answered',
      examples: ['arka webhook stop'],
      async run(call): Promise<Exit> {
        const { stopWebhook } = await import('../../../webhook/control-webhook.ts');
        print(STOP_WORDS[await stopWebhook(call.context)]);
      },
    },
    {
      name: 'log',
      aliases: ['logs'],
      summary: 'List the last 20 requests and what became of each, newest first',
      options: { outcome: { value: 'OUTCOME', help: `Only these: ${VERDICTS.join(', ')}` }, ...LIST_OPTIONS },
      examples: ['arka webhook log', 'arka webhook log --outcome failed --json'],
      run(call): Exit {
        const outcome = call.option('outcome')?.toLowerCase().replace('unauthorized', 'unauthorised');
        if (outcome !== undefined && !VERDICTS.some((known) => known === outcome)) {
          throw new Refusal('usage', `"${outcome}" is not an outcome`, `Use one of ${VERDICTS.join(', ')}.`);
        }
        const all = readDeliveries(call.context);
        const matching = all.filter((delivery) => outcome === undefined || delivery.outcome === outcome);
        const shown = matching.slice(0, call.limit(20));
        if (call.has('json')) printJson(shown);
        else print(shown.length === 0 && 'No deliveries.', shown.map(deliveryLine));
        warnIfCut(shown.length, matching.length);
      },
    },
    {
      name: 'test',
      summary: 'Post a message to the running webhook, as a bridge would',
      args: ['[TEXT...]'],
      options: {
        channel: { value: 'CHANNEL', help: 'The channel (default webhook)' },
        'chat-id': { value: 'CHAT_ID', help: 'The chat (default test)' },
        ...JSON_OPTION,
      },
      examples: ['arka webhook test "Are you there?"'],
      personOnly: true,
      async run(call): Promise<Exit> {
        const { sendTestMessage, TEST_CHAT } = await import('../../../webhook/call-server.ts');
        const chat = chatOf(call.option('channel') ?? TEST_CHAT.channel, call.option('chat-id') ?? TEST_CHAT.chatId);
        const text = await textOrStdin(call.optionalArg('TEXT') ?? 'Hello. This is a test message.');
        return report(call, await sendTestMessage(call.context, text, chat));
      },
    },
    {
      name: 'replay',
      summary: 'Run a failed delivery again, and queue its reply in the outbox',
      args: ['[ID]'],
      options: { all: { help: 'Replay the unanswered messages in order, and stop at one that fails' }, ...JSON_OPTION },
      examples: ['arka webhook replay 3f9a1c07d2'],
      personOnly: true,
      run: replay,
    },
    ...OUTBOX_COMMANDS,
  ],
};
