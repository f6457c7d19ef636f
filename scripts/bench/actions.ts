import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createContext } from '../../src/base/context.ts';
import { sleep } from '../../src/base/wait.ts';
import { acknowledgeOutgoing, offerOutgoing } from '../../src/chats/outbox/hand-over.ts';
import { listRoutines } from '../../src/routines/list-routines.ts';
import { FAILING, failedDelivery, untilAsking, withAskingRuns } from './engines.ts';
import { Hand, KEYS } from './hand.ts';
import { ARKA, type Home } from './home.ts';
import { type Bench, median, milliseconds, repeat } from './report.ts';
import { reviewRuns } from './review.ts';
import { withDashboard } from './screen.ts';

async function lookAround(hand: Hand): Promise<void> {
  await hand.view('down', 'up', 'page-down', 'page-up', 'last', 'first', 'detail-up', 'detail-down');
  await hand.view('previous-turn', 'next-turn', 'focus-detail', 'focus-list', 'open', 'back', 'zoom', 'zoom');
  await hand.view('context', 'context', 'help', 'help', 'heartbeat', 'heartbeat', 'attention', 'attention');
  await hand.view('usage', 'usage-by', 'usage-span', 'usage');
  await hand.view('next-pane', 'previous-pane', 'subagents', 'routines', 'webhook', 'processes', 'sessions');
  for (const id of ['filter', 'palette'] as const) {
    await hand.view(id);
    await hand.screen.timeKey('escape');
  }
  // Each goes all the way round, back to its default.
  await hand.view('sort', 'sort', 'sort', 'theme', 'theme', 'theme', 'theme', 'notify', 'notify', 'mouse', 'mouse');
}

async function workOnChats(hand: Hand): Promise<void> {
  await hand.work('new-chat', 'notes\r', 'Started cli:notes');
  await hand.work('push', 'Hello\r', 'Pushed to');
  await hand.work('ask', 'Well?\r', /│ {3}ok /);
  await hand.work('edit-chat', '\r', 'Saved cli:notes');
  await hand.work('export', `${Date.now()}.md\r`, 'Exported');
  await hand.work('pause', '', 'Paused cli:notes');
  await hand.work('pause', '', 'Unpaused cli:notes');
  await hand.work('reply', 'Hello\r', '◌ queued');
  await hand.work('copy', '', /Copied|to copy/);
  await hand.work('reset', 'y', 'brings back');
  await hand.work('undo', '', 'Restored');
  await hand.work('spawn', 'Say ok\r', /✓ done · [\s\S]*│ ok /);
  await hand.view('run-chat');
  await hand.screen.shownAt(/f go to sub-agent/);
  await hand.view('follow');
  await hand.work('resume', 'Again\r', /Again[\s\S]*│ ok /);
  await hand.screen.shownAt('0 running');
  await hand.work('delete-run', 'y', ' deleted');
  await hand.work('prune', '400d\r', 'that long ago');
  await hand.goTo('1', /▸.*cli:notes/);
  await hand.work('delete-chat', 'y', 'Deleted cli:notes');
}

const ANSWERS = [
  ['approve', '', 'may go ahead'],
  ['deny', '', 'was told no'],
  ['deny-with-reason', 'Not that\r', 'no, and why'],
  ['approve-always', '', 'will not ask again'],
] as const;

async function steerRun(hand: Hand, home: Home, id: string): Promise<void> {
  await hand.screen.shownAt('approve?');
  await hand.goTo('2', `Sub-agent ${id}`);
  await hand.work('extend', '1m\r', / has [\d:]+ left/);
  await hand.work('send', 'Be brief\r', 'has your message');
  await hand.work('budget', '1\r', 'has a budget of');
  for (const [answer, typed, outcome] of ANSWERS) {
    await untilAsking(home, id);
    await hand.screen.shownAt('y approve');
    // An approval that comes sooner after another is taken for a held key.
    if (answer === 'approve-always') await sleep(700);
    await hand.work(answer, typed, outcome);
  }
  await hand.view('open-step', 'previous-step', 'next-step', 'open-step');
  await hand.work('cancel', 'y', /Sub-agent \w+ stopped/);
}

async function workOnServices(hand: Hand, home: Home): Promise<void> {
  await hand.goTo('3', 'n new');
  await hand.work('new-routine', 'Say ok\thourly\r', 'Added routine');
  await hand.work('run-routine', '', /Routine \w+ started|is done/);
  await hand.work('toggle-routine', '', /Routine \w+ is off/);
  await hand.work('delete-routine', 'y', 'Deleted routine');
  await hand.work('toggle-scheduler', '', 'stop scheduler');

  await hand.goTo('4', 'S start');
  await hand.work('toggle-webhook', '', 'is listening');
  await hand.work('test-webhook', 'Hello\r', 'was answered');
  await failedDelivery(home);
  await hand.screen.shownAt(/failed/);
  await hand.goTo('4', 'r replay');
  await hand.work('replay', '', 'was answered');

  await home.run(['webhook', 'stop']);
  // The pane may list the user's own processes too, so this home's scheduler is picked by its pid.
  const { scheduler } = listRoutines(createContext(home.env, ARKA));
  if (scheduler.state !== 'running') throw new Error('The scheduler did not start.');
  const { pid } = scheduler;
  hand.screen.terminal.type(`5/${pid}\r`);
  await hand.screen.shownAt(`Process ${pid} `);
  await hand.work('stop-process', 'y', /Process \d+ stopped/);
}

async function clearConcerns(hand: Hand, home: Home): Promise<void> {
  await repeat(2, async () => home.run(['subagent', 'wait', await home.spawnRun('Fail', FAILING)], {}, [1]));
  await hand.screen.timeKey('!');
  await hand.view('dismiss', 'dismiss-all');
  writeFileSync(join(home.sessions, 'cli_torn.json'), '{"turns": [');
  await hand.screen.shownAt('Damaged: cli_torn');
  await hand.work('fix', '', 'Kept as');

  const context = createContext(home.env, ARKA);
  await home.run(['session', 'send', 'sms', '1', 'Hello']);
  const ids = (await offerOutgoing(context, 'sms')).map(({ id }) => id);
  await acknowledgeOutgoing(context, ids, 'no such number');
  await hand.screen.shownAt('drops it');
  await hand.work('drop', 'y', 'Dropped');
}

export async function timeActions({ home, report, scaled }: Bench): Promise<void> {
  const times = new Map([...KEYS.keys()].map((id) => [id, [] as number[]]));
  await withAskingRuns(home, async (startAsking) => {
    await repeat(scaled(2), () =>
      withDashboard(home, async (screen) => {
        const hand = new Hand(screen, (id, ms) => times.get(id)?.push(ms));
        await lookAround(hand);
        await workOnChats(hand);
        await steerRun(hand, home, await startAsking());
        await reviewRuns(hand, home);
        await workOnServices(hand, home);
        await clearConcerns(hand, home);
        await hand.quit();
      }),
    );
  });
  for (const [id, samples] of times) {
    const figure = samples.length > 0 ? milliseconds(median(samples)) : 'no step in scripts/bench/actions.ts';
    report.add('Dashboard actions', `\`${id}\``, figure);
  }
}
