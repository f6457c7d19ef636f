import { plural, withCommas } from '../base/text.ts';
import { activeRuns } from '../runs/run.ts';
import { ago, dotted, safeLine } from './format.ts';
import { type Action, belongsIn, keyLabel, obstacle } from './keymap.ts';
import { SIDE_BY_SIDE_COLUMNS } from './layout.ts';
import type { Look } from './panes/pane.ts';
import type { Situation } from './situation.ts';
import type { Dialog } from './state.ts';
import { fit, textWidth } from './text.ts';
import { fieldLines } from './text-field-lines.ts';
import type { Theme } from './theme.ts';

/** The heartbeat and the counts, from the fullest wording to the shortest. */
export function summaries({ overview, theme, now }: Look): string[] {
  const { heartbeat, runs, routines, sessionCount, runCount } = overview;
  const running = activeRuns(runs).length;
  const heart = now - heartbeat.ts < 60 ? theme.bad('♥') : theme.muted('♥');
  const beat = heartbeat.ts
    ? `${heart} ${safeLine(heartbeat.last_activity)} ${ago(heartbeat.ts, now)}`
    : `${heart} no activity yet`;
  const shortBeat = heartbeat.ts ? `${heart} ${ago(heartbeat.ts, now)}` : heart;
  const sessions = plural(sessionCount, 'session');
  const subagents = `${running} running / ${plural(runCount, 'sub-agent')}`;
  const enabled = plural(routines.filter(({ routine }) => routine.enabled).length, 'routine');
  return [
    dotted(theme, beat, sessions, subagents, enabled),
    dotted(theme, shortBeat, sessions, subagents, enabled),
    dotted(theme, shortBeat, sessions, subagents),
    dotted(theme, shortBeat, sessions, `${running} running`),
    dotted(theme, `${heart} ${sessions}`, `${running}/${withCommas(runCount)}`),
  ];
}

export function headerLine(look: Look, { lists, readOnly }: Situation, demo: boolean, width: number): string {
  const { theme } = look;
  const badge = (word: string): string => theme.inverse(theme.bold(` ${word} `));
  const name = [
    ` ${theme.bold(theme.accent('arka'))}`,
    demo && theme.warn(badge('DEMO')),
    readOnly && badge('READ-ONLY'),
  ];
  const start = `${name.filter(Boolean).join(' ')}  `;
  const waiting = lists.attention.all.length;
  const need = width < 60 ? '' : ` need${waiting === 1 ? 's' : ''} you`;
  const end = waiting > 0 ? `  ${theme.bold(theme.warn(`! ${withCommas(waiting)}${need}`))} ` : ' ';
  const room = width - textWidth(start + end);
  const choices = summaries(look);
  return start + fit(choices.find((choice) => textWidth(choice) <= room) ?? choices.at(-1) ?? '', room) + end;
}

type Hint = [key: string, label: string];

/** As many of `hints` as fit, and always those of `kept`, which come last. */
function hintLine(hints: Hint[], kept: Hint[], width: number, theme: Theme): string {
  const draw = ([key, label]: Hint): string => ` ${theme.bold(theme.accent(key))} ${label} `;
  const end = kept.map(draw).join('');
  let line = '';
  for (const hint of hints) {
    if (textWidth(line + draw(hint) + end) > width) break;
    line += draw(hint);
  }
  return line + end;
}

function dialogHints(dialog: Dialog): Hint[] {
  if (dialog.kind === 'question')
    return [
      ['y', 'yes'],
      ['n', 'no'],
    ];
  if (dialog.kind !== 'form')
    return [
      ['enter', dialog.kind === 'palette' ? 'run' : 'keep'],
      ['↑↓', 'choose'],
    ];
  const tab: Hint[] = dialog.choice
    ? [['tab', dialog.choice.label.toLowerCase()]]
    : dialog.fields.length > 1
      ? [['tab', 'next field']]
      : [];
  const long: Hint[] = dialog.fields[dialog.active]?.multiline
    ? [
        ['ctrl+j', 'new line'],
        ['ctrl+o', 'editor'],
      ]
    : [];
  return [['enter', dialog.verb], ...tab, ...long, ['↑', 'history']];
}

/** The keys that work now, or what has just happened. */
export function footerLine(situation: Situation, keymap: Action[], width: number, theme: Theme): string {
  const { dialog, notice, pane, page } = situation.ui;
  if (dialog?.kind === 'filter') {
    const hints = hintLine(width < 70 ? [] : dialogHints(dialog), [['esc', 'clear']], width, theme);
    const placeholder = pane === 'sessions' ? 'Search names and transcripts' : 'Filter';
    const room = Math.max(2, width - textWidth(hints) - 3);
    const [input = ''] = fieldLines(dialog.field, { width: room, height: 1, active: true, placeholder }, theme);
    return theme.accent(' / ') + fit(input, room) + hints;
  }
  if (dialog) return hintLine(dialogHints(dialog), [['esc', 'cancel']], width, theme);
  if (page === 'help') return hintLine([['↑↓', 'scroll']], [['esc', 'back']], width, theme);

  const hintsOf = (actions: Action[]): Hint[] =>
    actions.flatMap((action): Hint[] => {
      const label = typeof action.label === 'function' ? action.label(situation) : action.label;
      return label && action.keys[0] && !obstacle(action, situation)
        ? [[safeLine(keyLabel(action.keys[0])), label]]
        : [];
    });
  const here = keymap.filter((action) => belongsIn(action, pane));
  const isKept = ({ id }: Action): boolean => id === 'help' || id === 'quit';
  const kept = hintsOf(here.filter(isKept));
  // Getting in, out and on come first, then the pane's own keys; deleting is the first to give up its room.
  const leading = ['back', 'follow', ...(width < SIDE_BY_SIDE_COLUMNS ? ['open'] : [])];
  const rank = ({ id, panes }: Action): number => {
    if (leading.includes(id)) return 0;
    if (id.startsWith('delete')) return 3;
    return panes ? 1 : 2;
  };
  const hints = hintsOf(here.filter((action) => !isKept(action)).sort((a, b) => rank(a) - rank(b)));
  if (!notice || notice.tone === 'refused') return hintLine(hints, kept, width, theme);
  const said = ` ${notice.tone === 'done' ? theme.good('✓') : theme.warn('•')} ${safeLine(notice.text)}  `;
  const keys = hintLine(hints, width < 70 ? [] : kept, width - textWidth(said), theme);
  return fit(said.trimEnd(), width - textWidth(keys)) + keys;
}
