import { type Chat, chatIdentity } from '../chats/chat.ts';
import { listIn } from '../dashboard/list.ts';
import { concernList } from '../dashboard/panes/attention/list.ts';
import { chatList, isPaused, listedChat } from '../dashboard/panes/sessions/list.ts';
import { selectedRun } from '../dashboard/panes/subagents/selected-run.ts';
import type { Selection, Tour } from '../dashboard/situation.ts';
import { isActive, pendingApproval, type Run } from '../runs/run.ts';
import { CHATS } from './chats.ts';
import { type Script, TASKS } from './scripts.ts';

/** One step of the tour. Each text must fit 80 columns, and keys in backticks are highlighted. */
interface Stop {
  idea: string;
  /** What to press next. False once the visitor has done what the stop is for. */
  tip(view: Selection): string | false;
  /** It asks for a change, so a read-only dashboard leaves it out. */
  writes?: true;
}

const BACK = 'Press `Esc` to go back.';

const runOf = ({ overview }: Selection, { cue }: Script): Run | undefined =>
  overview.runs.find(({ task }) => task === cue);

const select = ({ ui }: Selection, row: string): string =>
  ui.focus === 'list' ? `Select ${row} with \`↑\` \`↓\`.` : BACK;

/** A tip on how to reach a run in Needs you. Undefined once it is selected, there or in Sub-agents. */
function toConcern(view: Selection, run: Run, words: string): string | undefined {
  const { pane } = view.ui;
  if (['attention', 'subagents'].includes(pane) && selectedRun(view)?.id === run.id) return undefined;
  return pane === 'attention' ? select(view, `"${words}"`) : 'Press `!` to see what needs you.';
}

/** A tip on how to reach a chat. Undefined once it is selected. */
function toChat(view: Selection, chat: Chat, name: string): string | undefined {
  const { ui, lists } = view;
  if (ui.pane !== 'sessions' || ui.page !== 'item') return 'Press `1` for the chats.';
  const { selected } = listIn(lists, chatList);
  return selected && chatIdentity(selected.chat) === chatIdentity(chat) ? undefined : select(view, name);
}

const WATCH: Stop = {
  idea: 'Your agent answers chats, and sub-agents do the longer work.',
  tip: ({ ui }) => ui.pane === 'sessions' && 'Press `2` to watch them. The model and chats are scripted; Arka is real.',
};

/** It ends with the visitor's answer, so that they need not wait for the run. */
function approveStop(): Stop {
  let hasAsked = false;
  return {
    idea: 'A sub-agent asks before it edits your files. Another is queued behind it.',
    writes: true,
    tip(view): string | false {
      const run = runOf(view, TASKS.flakyTest);
      if (!run || !pendingApproval(run))
        return !hasAsked && (!run || isActive(run)) && 'It is reading the test, and will ask in a moment.';
      hasAsked = true;
      return toConcern(view, run, 'Wants to change') ?? 'Press `y` to approve the edit, or `n` to deny it.';
    },
  };
}

const REVIEW: Stop = {
  idea: 'An isolated sub-agent works in a copy. Your files change when you say so.',
  writes: true,
  tip(view): string | false {
    const run = runOf(view, TASKS.clicks);
    if (run && isActive(run)) return `"${run.task}" is still at work.`;
    if (!run || !listIn(view.lists, concernList).all.some((each) => each.kind === 'review' && each.run.id === run.id))
      return false;
    if (view.ui.page === 'review') return 'Press `A` to apply the changes, or `X` to discard them.';
    return toConcern(view, run, 'To review') ?? 'Press `v` to review its changes.';
  },
};

const TAKE_OVER: Stop = {
  idea: 'Ann has asked the bot for a person. You can take the chat over.',
  writes: true,
  tip(view): string | false {
    const chat = listedChat(view.overview, CHATS.stuck);
    if (!chat || chat.repliedAt || view.ui.pane === 'routines') return false;
    const next = isPaused(view.overview, CHATS.stuck)
      ? 'Press `R` to reply yourself, or `3` to go on.'
      : 'Press `Space` to pause the agent in this chat.';
    return toChat(view, CHATS.stuck, 'Ann') ?? next;
  },
};

const ROUTINES: Stop = {
  idea: 'Routines run tasks on a schedule, and send the results to your chats.',
  tip: ({ ui }) =>
    ui.page !== 'usage' &&
    (ui.pane === 'routines' ? 'Press `$` for the costs, at made-up prices.' : 'Press `3` for the routines.'),
};

const END: Stop = {
  idea: 'That is the tour. Without --demo, Arka says how to set up a real model.',
  tip: () => 'Press `s` for a sub-agent of your own. `q` quits, and leaves nothing.',
};

function withoutIsolation(reason: string): Stop {
  return {
    idea: `No isolated run: ${reason}.`,
    tip: ({ ui }) => ui.pane !== 'sessions' && 'Press `1` to go on.',
  };
}

/** A tip on how to leave a dialog or a page, where the tour's keys would do something else. */
function detour({ ui }: Selection): string | undefined {
  if (ui.dialog?.kind === 'confirmation') return 'Press `y` for yes, or `n` for no.';
  if (ui.dialog) return 'Type, then press `Enter`. `Esc` cancels.';
  return ['help', 'heartbeat', 'usage'].includes(ui.page) ? BACK : undefined;
}

/** Leads through the stops in order, passing over any that the visitor has already done. */
export function newTour(readOnly: boolean, noIsolation: string | undefined): Tour {
  const review = noIsolation ? withoutIsolation(noIsolation) : REVIEW;
  const stops = [WATCH, approveStop(), review, TAKE_OVER, ROUTINES].filter(({ writes }) => !(writes && readOnly));
  let at = 0;
  return (view, theme) => {
    while (stops[at]?.tip(view) === false) at++;
    const { idea, tip } = stops[at] ?? END;
    const place = at < stops.length ? `${at + 1}/${stops.length}` : ' ✓ ';
    const lines = [`${theme.warn(place)} ${idea}`, `${theme.warn(' → ')} ${detour(view) ?? tip(view)}`];
    return lines.map((line) => ` ${line.replace(/`(.+?)`/g, (_, key) => theme.bold(theme.accent(key)))}`);
  };
}
