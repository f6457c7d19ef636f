import { plural } from '../../base/text.ts';
import { localStamp, roughSpan } from '../../base/time.ts';
import type { RoutineView } from '../../routines/routine.ts';
import type { Delivery } from '../../webhook/webhook.ts';
import { ago, byteSize, clockTime, facts, safeLine, safeText, shortId } from '../format.ts';
import type { ActionId } from '../keymap.ts';
import { isProcess, type ProcessItem } from '../panes/processes.ts';
import { outcomeGlyph } from '../panes/routines.ts';
import { deliveryChat, outcomeLabel, took, trafficLine } from '../panes/webhook.ts';
import { proseBlocks } from '../prose.ts';
import { type Page, type PageLook, plainPage } from './page.ts';

export function routinePage({ routine, nextRun, runner, problem, last, missed }: RoutineView, look: PageLook): Page {
  const { theme, width, now, key } = look;
  const runBy = {
    scheduler: 'the scheduler',
    'python-timer': "Python Arka's own timer, so the scheduler leaves it alone",
    nobody: theme.warn(`Nothing: the scheduler is off. ${key('toggle-scheduler')} starts it.`),
  }[runner];
  const run = last?.runId ? `, sub-agent ${shortId(last.runId)}` : '';
  return plainPage(`Routine ${safeLine(routine.id)}`, width, [
    theme.bold(safeText(routine.action)),
    '',
    facts(theme, width, [
      ['Schedule', safeLine(routine.schedule)],
      ['State', routine.enabled ? theme.good('● on') : `○ off. ${key('toggle-routine')} turns it on.`],
      ['Problem', problem && theme.bad(safeLine(problem))],
      [
        'Next run',
        routine.enabled && nextRun !== undefined && `${clockTime(nextRun, now)}, in ${roughSpan(nextRun - now)}`,
      ],
      ['Run by', routine.enabled && runBy],
      [
        'Last run',
        last ? `${outcomeGlyph(last.outcome, theme)} ${last.outcome}, ${ago(last.ts, now)}${run}` : 'none yet',
      ],
      ['', last?.detail && safeLine(last.detail)],
      ['Missed', missed && theme.warn(`${plural(missed.count, 'run')}, the last at ${clockTime(missed.ts, now)}`)],
    ]),
  ]);
}

function serverFacts(look: PageLook): string[] {
  const { overview, theme, width, key } = look;
  const { state, pid, url, ready } = overview.webhook;
  const start = `${key('toggle-webhook')} ${ready ? 'starts it' : 'makes a token and starts it'}.`;
  const server = {
    running: `${theme.good('● listening')}, pid ${safeLine(pid)}`,
    dead: `${theme.bad('✗ died')} without cleaning up. ${start}`,
    stopped: `○ off. ${start}`,
  }[state];
  return facts(theme, width, [
    ['Server', server],
    ['Inbox', safeLine(url)],
    ['Traffic', overview.deliveries.length > 0 && trafficLine(look, width)],
  ]);
}

const MEANINGS: Record<Delivery['outcome'], string> = {
  answered: 'The reply went back to the bridge.',
  silent: 'The agent chose to say nothing. The turn is stored.',
  duplicate: 'A retry. It got the first reply again, and made no turn.',
  blocked: 'The prompt gate refused the text. Nothing is stored.',
  unauthorised: 'The token was missing or wrong.',
  rejected: 'The request was refused before it reached a chat.',
  failed: 'The engine gave no answer.',
};

export function webhookPage(delivery: Delivery | undefined, look: PageLook, replay: ActionId = 'replay'): Page {
  const { theme, width, key } = look;
  if (!delivery) {
    return plainPage('Webhook', width, [
      serverFacts(look),
      '',
      'Chat bots post each message to the inbox, and get the reply back. Every request is listed here with what became of it.',
      '',
      `${theme.code('arka webhook init')} prints a curl example.`,
    ]);
  }
  const again = delivery.outcome === 'failed' && `${key(replay)} replays it.`;
  const page = plainPage(`Request ${safeLine(delivery.id)}`, width, [
    `${outcomeLabel(delivery, theme)}  ${MEANINGS[delivery.outcome] ?? ''}`,
    again,
    '',
    facts(theme, width, [
      ['Why', delivery.detail && safeLine(delivery.detail)],
      ['Chat', deliveryChat(delivery)],
      ['When', localStamp(delivery.ts, ' ')],
      ['Status', `HTTP ${Number(delivery.status)} after ${took(delivery.ms)}`],
      ['Count', delivery.count !== undefined && plural(delivery.count, 'request')],
    ]),
    '',
    serverFacts(look),
    !!delivery.text && ['', theme.bold('Message')],
  ]);
  return { ...page, blocks: [...page.blocks, ...proseBlocks('text', delivery.text ?? '', 'plain', width, theme)] };
}

export function processPage(item: ProcessItem, { overview, theme, width, now }: PageLook): Page {
  if (!isProcess(item)) {
    return plainPage(`MCP server ${safeLine(item.name)}`, width, [
      facts(theme, width, [
        [item.transport === 'http' ? 'URL' : 'Command', safeLine(item.target)],
        ['From', safeLine(`${overview.settings.config}/mcp.json`)],
      ]),
      '',
      theme.muted('Configured for MCP clients, which start it themselves. Its variables and headers are never shown.'),
    ]);
  }
  const task = overview.runs.find((run) => run.id === item.runId)?.task;
  return plainPage(`Process ${item.pid}`, width, [
    facts(theme, width, [
      ['Kind', item.role],
      ['Task', task && safeLine(task)],
      ['Command', safeLine(item.command)],
      ['CPU', `${item.cpu.toFixed(1)}% of a core, over its life`],
      ['Memory', byteSize(item.memoryBytes)],
      ['Started', item.started !== undefined && `${clockTime(item.started, now)}, ${ago(item.started, now)}`],
      ['Owner', item.own ? 'you' : 'another user'],
    ]),
  ]);
}
