import type { Chat } from '../chats/chat.ts';
import { listIn } from '../dashboard/list.ts';
import { concernList } from '../dashboard/panes/attention/list.ts';
import { isPaused, listedChat } from '../dashboard/panes/sessions/list.ts';
import type { Selection, Tour } from '../dashboard/situation.ts';
import { isActive, pendingApproval, type Run } from '../runs/run.ts';
import { CHATS } from './chats.ts';
import { type Script, TASKS } from './scripts.ts';

/** One step of the tour. Each text must fit 80 columns, and keys in backticks are highlighted. */
interface Stop {
  idea: string;
  /** What to press next. False once the visitor has done what the stop is for. */
  tip(view: Selection): string | false;
  /** The key of the row that the stop is about, if the focused list has one. */
  row?(view: Selection): string | undefined;
  /** It asks for a change, so a read-only dashboard leaves it out. */
  writes?: true;
}

const BACK = 'Press `Esc` to go back.';

const runOf = ({ overview }: Selection, { cue }: Script): Run | undefined =>
  overview.runs.find(({ task }) => task === cue);

const concernOf = ({ lists }: Selection, kind: 'approval' | 'review', { cue }: Script): string | undefined =>
  listIn(lists, concernList).all.find((each) => each.kind === kind && each.run.task === cue)?.id;

const chatRow = ({ ui, overview }: Selection, chat: Chat): string | undefined =>
  ui.pane === 'sessions' ? listedChat(overview, chat)?.file : undefined;

/** A tip on how to get back to a row that the visitor has moved away from. Undefined while it is selected. */
function toRow({ ui }: Selection, row: string, name: string): string | undefined {
  if (ui.selected[ui.pane] === row) return undefined;
  return ui.focus === 'list' ? `Select ${name} with \`↑\` \`↓\`.` : BACK;
}

function toChat(view: Selection, chat: Chat, name: string): string | undefined {
  const row = chatRow(view, chat);
  return row && view.ui.page === 'item' ? toRow(view, row, name) : 'Press `1` for the chats.';
}

const WATCH: Stop = {
  idea: 'Arka runs agents in the background. They answer chats, and work on code.',
  tip: ({ ui }) => ui.pane === 'sessions' && 'Press `2` to watch them work. The model and chats are scripted.',
};

/** It ends with the visitor's answer, so that they need not wait for the run. */
function approveStop(): Stop {
  let hasAsked = false;
  const row = (view: Selection): string | undefined => {
    if (view.ui.pane === 'attention') return concernOf(view, 'approval', TASKS.flakyTest);
    return view.ui.pane === 'subagents' ? runOf(view, TASKS.flakyTest)?.id : undefined;
  };
  return {
    idea: 'This sub-agent asks before it edits. Another is queued behind it.',
    writes: true,
    row,
    tip(view): string | false {
      const run = runOf(view, TASKS.flakyTest);
      if (!run || !pendingApproval(run))
        return !hasAsked && (!run || isActive(run)) && `"${TASKS.flakyTest.cue}" will ask in a moment.`;
      hasAsked = true;
      const here = row(view);
      if (!here) return 'Press `2` for the sub-agents.';
      return toRow(view, here, `"${run.task}"`) ?? 'Press `y` to approve, or `n` to deny.';
    },
  };
}

const REVIEW: Stop = {
  idea: 'An isolated sub-agent works in a copy of your files.',
  writes: true,
  row: (view) => (view.ui.pane === 'attention' ? concernOf(view, 'review', TASKS.clicks) : undefined),
  tip(view): string | false {
    const run = runOf(view, TASKS.clicks);
    if (run && isActive(run)) return `"${run.task}" is still at work.`;
    const row = concernOf(view, 'review', TASKS.clicks);
    if (!row) return false;
    if (view.ui.page === 'review') return 'Press `A` to apply, or `X` to discard.';
    if (view.ui.pane !== 'attention') return 'Press `!` to see what needs you.';
    return toRow(view, row, '"To review"') ?? 'Press `v` to review its changes.';
  },
};

const TAKE_OVER: Stop = {
  idea: 'Ann wants a person. Take her chat over.',
  writes: true,
  row: (view) => chatRow(view, CHATS.stuck),
  tip(view): string | false {
    const chat = listedChat(view.overview, CHATS.stuck);
    if (!chat || chat.repliedAt || view.ui.pane === 'routines') return false;
    const next = isPaused(view.overview, CHATS.stuck)
      ? 'Press `R` to reply, or `3` to go on.'
      : 'Press `Space` to pause the bot here.';
    return toChat(view, CHATS.stuck, 'Ann') ?? next;
  },
};

/** It shows the routine, then its result in the chat. */
function routineStop(): Stop {
  let hasSeenRoutine = false;
  return {
    idea: 'Routines run on a schedule. One sends its report to slack:ops.',
    row: (view) => (hasSeenRoutine ? chatRow(view, CHATS.ops) : undefined),
    tip(view): string | false {
      hasSeenRoutine ||= view.ui.pane === 'routines';
      if (!hasSeenRoutine) return 'Press `3` for the routines.';
      if (view.ui.page === 'usage') return false;
      const run = runOf(view, TASKS.logCheck);
      if (view.ui.pane === 'routines' && (!run || isActive(run))) return 'Its report will be here in a moment.';
      return toChat(view, CHATS.ops, 'slack:ops') ?? 'Press `$` for the costs, at made-up prices.';
    },
  };
}

function lastStop(readOnly: boolean): Stop {
  return {
    idea: 'That is the tour. Start without --demo to set up a real model.',
    tip: () => `${readOnly ? '' : 'Press `s` for a sub-agent of your own. '}\`q\` quits.`,
  };
}

function withoutIsolation(reason: string): Stop {
  return {
    idea: `No isolated run: ${reason}.`,
    tip: ({ ui }) => ui.pane !== 'sessions' && 'Press `1` to go on.',
  };
}

/** A tip on how to leave a dialog or a page, where the tour's keys would do something else. */
function detour({ ui }: Selection): string | undefined {
  if (ui.dialog?.kind === 'confirmation') return 'Press `y` for yes, or `n` for no.';
  if (ui.dialog) return 'Type, then press `Enter`.';
  return ['help', 'heartbeat', 'usage'].includes(ui.page) ? BACK : undefined;
}

/** Leads through the stops in order, passing over any that the visitor has already done. */
export function newTour(readOnly: boolean, noIsolation: string | undefined): Tour {
  const review = noIsolation ? withoutIsolation(noIsolation) : REVIEW;
  const all = [WATCH, approveStop(), review, TAKE_OVER, routineStop()];
  const stops = all.filter(({ writes }) => !(writes && readOnly));
  const selected = new Set<string>();
  let at = 0;
  return {
    lines(view, theme): string[] {
      while (stops[at]?.tip(view) === false) at++;
      const { idea, tip } = stops[at] ?? lastStop(readOnly);
      const place = at < stops.length ? `${at + 1}/${stops.length}` : ' ✓ ';
      const lines = [`${theme.warn(place)} ${idea}`, `${theme.warn(' → ')} ${detour(view) ?? tip(view)}`];
      return lines.map((line) => ` ${line.replace(/`(.+?)`/g, (_, key) => theme.bold(theme.accent(key)))}`);
    },
    rowToSelect(view): string | undefined {
      const row = stops[at]?.row?.(view);
      if (!row || selected.has(row)) return undefined;
      selected.add(row);
      // A dialog or an open page is about the row that is selected now.
      return view.ui.dialog || view.ui.page !== 'item' ? undefined : row;
    },
  };
}
