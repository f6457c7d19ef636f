import { plural } from '../../base/text.ts';
import { countWorking } from '../../runs/run.ts';
import type { Look } from '../list.ts';
import { lastActivityWords } from '../text/activity.ts';
import { todaysCost } from '../text/costs.ts';
import { ago, dotted } from '../text/format.ts';

/** The heartbeat and the counts, from the fullest wording to the shortest. */
export function summaries({ overview, theme, now }: Look): string[] {
  const { heartbeat, runs, routines, sessionCount, runCount } = overview;
  const running = countWorking(runs);
  const heart = now - heartbeat.ts < 60 ? theme.bad('♥') : theme.muted('♥');
  const last = lastActivityWords(heartbeat);
  // A run leaves a beat only when it ends, so no beat does not mean no activity.
  const noBeat = runCount === 0 && `${heart} no activity yet`;
  const beat = heartbeat.ts ? `${heart} ${last} ${ago(heartbeat.ts, now)}` : noBeat;
  const sessions = plural(sessionCount, 'session');
  const subagents = `${running} running / ${plural(runCount, 'sub-agent')}`;
  const enabled = plural(routines.filter(({ routine }) => routine.enabled).length, 'routine');
  const cost = todaysCost(overview, theme);
  return [
    dotted(theme, beat, sessions, subagents, enabled, cost),
    dotted(theme, beat, sessions, subagents, cost),
    dotted(theme, beat, sessions, `${running} running`, cost),
    dotted(theme, beat, `${running} running`, cost),
    dotted(theme, beat, cost),
    dotted(theme, `${heart} ${running} running`, cost),
    `${heart} ${running} running`,
  ];
}
