import { execFileSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { withCommas } from '../../src/base/text.ts';
import type { Hand } from './hand.ts';
import type { Home } from './home.ts';
import { type Bench, median, milliseconds, repeat } from './report.ts';
import { withDashboard } from './screen.ts';

/** Has an isolated run in a new repository add two files with so many lines of code each, and gives its id. */
async function runWithChanges(home: Home, lines: number): Promise<string> {
  const cwd = mkdtempSync(join(home.root, 'project-'));
  execFileSync('git', ['init', '-q'], { cwd, env: home.env });
  const AGENT_COMMAND = `seq ${lines} | sed 's|.*|export const v& = total("item &", &); // Line &|' | tee a.ts > b.ts`;
  const args = ['subagent', 'spawn', 'Add code', '--isolate', '--cwd', cwd, '--sync'];
  return (await home.json<{ id: string }>(args, { AGENT_COMMAND })).id;
}

export async function reviewRuns(hand: Hand, home: Home): Promise<void> {
  const selectNew = async (): Promise<void> => {
    const id = await runWithChanges(home, 100);
    await hand.screen.shownAt(/Add code +\+200 −0/);
    await hand.goTo('2', new RegExp(`Sub-agent ${id}[\\s\\S]*not reviewed`));
  };
  await hand.goTo('2', 'Sub-agent ');
  await selectNew();
  await hand.work('send-back', 'Again\r', /attempt 2[\s\S]*not reviewed/);
  await hand.work('redo', '', /attempt 3[\s\S]*not reviewed/);
  await hand.work('review', '', '+export const');
  await hand.view('next-file', 'previous-file');
  await hand.work('apply', '', 'is applied');
  await selectNew();
  await hand.work('branch', '\r', 'is on the branch');
  await selectNew();
  await hand.work('discard', 'y', 'changes discarded');
}

/** The same keys on a small diff and on a huge one. */
export async function timeLargeDiff({ home, report, scaled }: Bench): Promise<void> {
  for (const lines of [1000, 200_000]) {
    const id = await runWithChanges(home, lines);
    await withDashboard(home, async (screen) => {
      const add = (what: string, ms: number): void =>
        report.add('Other figures', `Review of ${withCommas(lines * 2)} lines: ${what}`, milliseconds(ms));
      const usual = async (keyOf: (round: number) => string): Promise<number> =>
        median((await repeat(scaled(40), (round) => screen.timeKey(keyOf(round)))).map(({ last }) => last));
      screen.terminal.press('2', 'g');
      await screen.shownAt(`Sub-agent ${id}`);
      add('open', await screen.timeUntil(() => screen.terminal.press('v'), '+export const'));
      await screen.untilIdle();
      await screen.timeKey('G');
      add('a page up', await usual(() => 'pageup'));
      add('to the top or the end', await usual((round) => (round % 2 ? 'G' : 'g')));
    });
    await home.run(['subagent', 'discard', id]);
  }
}
