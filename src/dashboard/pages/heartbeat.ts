import { plural, withCommas } from '../../base/text.ts';
import { localStamp, roughSpan } from '../../base/time.ts';
import { countWorking } from '../../runs/run.ts';
import type { FullPage } from '../pane.ts';
import { activityWords, lastActivityWords } from '../text/activity.ts';
import { barChart, histogram } from '../text/charts.ts';
import { ago, facts, safeLine, spread } from '../text/format.ts';
import { type Page, type PageLook, plainPage } from './page.ts';

const CHART_ROWS = 3;
const CHART_SPANS = [300, 3600, 6 * 3600, 86_400, 7 * 86_400, 30 * 86_400];

function activityChart({ overview, theme, width, now }: PageLook): string[] {
  const times = overview.heartbeat.history.map(({ ts }) => ts);
  const span = CHART_SPANS.find((each) => each >= now - (times[0] ?? now)) ?? 30 * 86_400;
  const columns = Math.min(60, width);
  const axis = theme.muted(spread(`${roughSpan(span)} ago`, 'now', columns));
  return [...barChart(histogram(times, now, span, columns), CHART_ROWS, theme), axis];
}

function heartbeatFacts(look: PageLook): Page {
  const { overview, theme, width, now } = look;
  const { heartbeat, runs, routines, settings } = overview;
  const { security, memory, history } = heartbeat;
  const last = lastActivityWords(heartbeat);
  const flag = (name: string, on: boolean): string => (on ? theme.good(`✓ ${name}`) : theme.bad(`✗ ${name} off`));
  const gates = [flag('gates', security.enabled), flag('prompts', security.llm), flag('actions', security.actions)];
  const items = plural(memory.json_entries, 'item');
  return plainPage('Heartbeat', width, [
    facts(theme, width, [
      ['Agent', safeLine(heartbeat.agent)],
      ['Last', heartbeat.ts ? `${last}, ${ago(heartbeat.ts, now)}` : 'no activity yet'],
      ['Sessions', withCommas(overview.sessionCount)],
      ['Sub-agents', `${countWorking(runs)} running, ${withCommas(overview.runCount)} stored`],
      ['Routines', `${routines.filter(({ routine }) => routine.enabled).length} enabled of ${routines.length}`],
      ['Memory', `${items}, ${plural(memory.session_daily, 'day')}, ${plural(memory.longterm_lines, 'line')}`],
      ['Security', gates.join('  ')],
      ['Engine', overview.engine === null ? theme.warn('none') : safeLine(overview.engine ?? '…')],
    ]),
    history.length > 0 && ['', theme.bold('Recent activity'), ...activityChart(look), ''],
    history.toReversed().map((beat) => `${theme.muted(localStamp(beat.ts).slice(11))}  ${activityWords(beat)}`),
    '',
    theme.bold('Folders'),
    [settings.config, settings.cache].map(safeLine),
  ]);
}

export const heartbeatPage: FullPage = {
  id: 'heartbeat',
  title: 'Heartbeat',
  detail: { page: (_, look) => heartbeatFacts(look) },
};
