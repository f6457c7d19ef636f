import { activeBindings, type Binding, disabledReason } from '../binding.ts';
import { type Form, tabbedChoice } from '../input/form.ts';
import { keyLabel } from '../input/keys.ts';
import type { TextField } from '../input/text-field.ts';
import { listIn } from '../list.ts';
import type { Situation } from '../situation.ts';
import { type Dialog, isBoxed, type Notice } from '../state.ts';
import { safeLine } from '../text/format.ts';
import { textWidth } from '../text/width.ts';
import { SIDE_BY_SIDE_COLUMNS } from './layout.ts';

export interface Hint {
  /** As it is shown. */
  key: string;
  label: string;
  /** The name of the key that a click on it presses. One that stands for two keys has none. */
  press?: string;
}

export interface FooterView {
  /** The field of the filter that is being typed. */
  filter?: { value: TextField; placeholder: string };
  /** What has just happened. */
  notice?: Notice;
  /** Those that fit, in order. They start at the left, or end at the right if there is a filter or a notice. */
  hints: Hint[];
}

const hint = (press: string, label: string): Hint => ({ key: safeLine(keyLabel(press)), label, press });

export const CONFIRMATION_HINTS = [hint('y', 'yes'), hint('n', 'no')];

/** With fewer columns than this, some hints are left out beside a filter or a notice. */
const ROOMY_COLUMNS = 70;

/** Each hint has a space before, inside and after it. */
export function hintsWidth(hints: readonly Hint[]): number {
  return hints.reduce((sum, { key, label }) => sum + textWidth(key + label) + 3, 0);
}

/** The leading `hints` that fit, followed by all of `kept`. */
function fitting(hints: Hint[], kept: Hint[], width: number): Hint[] {
  let room = width - hintsWidth(kept);
  const fits = (each: Hint): boolean => {
    room -= hintsWidth([each]);
    return room >= 0;
  };
  return [...hints.filter(fits), ...kept];
}

function formHints(form: Form): Hint[] {
  const choice = tabbedChoice(form);
  const field = form.fields[form.active];
  const tab = form.fields.length > 1 ? [hint('tab', choice?.label.toLowerCase() ?? 'next field')] : [];
  const start = [hint('enter', form.verb), ...tab];
  if (field?.kind !== 'text')
    return [...start, field?.kind === 'switch' ? hint('space', 'on/off') : { key: '←→', label: 'choose' }];
  const long = field.multiline ? [hint('ctrl+j', 'new line'), hint('ctrl+o', 'editor')] : [];
  return [...start, ...long, hint('up', 'history')];
}

function dialogHints(dialog: Dialog): Hint[] {
  if (dialog.kind === 'confirmation') return CONFIRMATION_HINTS;
  if (dialog.kind === 'form') return formHints(dialog);
  return [hint('enter', dialog.kind === 'palette' ? 'run' : 'keep'), { key: '↑↓', label: 'choose' }];
}

function hintsOf(bindings: Binding[], situation: Situation): Hint[] {
  return bindings.flatMap((binding) => {
    const [key] = binding.keys;
    const label = typeof binding.label === 'function' ? binding.label(situation) : binding.label;
    return label && key && !disabledReason(binding, situation) ? hint(key, label) : [];
  });
}

/** The order of hints, which is also their priority: approving, navigation, the pane's keys, others, deleting. */
function rankOf({ id, scope }: Binding, width: number): number {
  if (id.startsWith('approve') || id === 'deny') return -1;
  if (id === 'back' || id === 'follow' || (id === 'open' && width < SIDE_BY_SIDE_COLUMNS)) return 0;
  if (id.startsWith('delete')) return 3;
  return scope ? 1 : 2;
}

/** The hints of the keys that work now, most important first. Only a notice can crowd out the `kept`. */
function keyHints(situation: Situation, keymap: readonly Binding[], width: number): { hints: Hint[]; kept: Hint[] } {
  // Of two bindings with one key, the first gets it.
  const here = activeBindings(keymap, situation).filter(
    (binding, _, all) => binding.label && all.find(({ keys }) => keys.includes(binding.keys[0] ?? '')) === binding,
  );
  if (situation.covered) {
    const own = here.filter(({ scope }) => scope);
    const back = here.filter(({ id }) => id === 'back');
    return { hints: [{ key: '↑↓', label: 'scroll' }, ...hintsOf(own, situation)], kept: hintsOf(back, situation) };
  }
  const kept = here.filter(({ id }) => id === 'help' || id === 'quit');
  const others = here.filter((binding) => !kept.includes(binding)).sort((a, b) => rankOf(a, width) - rankOf(b, width));
  return { hints: hintsOf(others, situation), kept: hintsOf(kept, situation) };
}

/** The keys that work now, and what has just happened. */
export function footerOf(situation: Situation, keymap: readonly Binding[], width: number): FooterView {
  const { dialog, notice, pane } = situation.ui;
  if (dialog?.kind === 'filter') {
    return {
      filter: { value: dialog.field, placeholder: listIn(situation.lists, pane).spec.searches ?? 'Filter' },
      hints: fitting(width >= ROOMY_COLUMNS ? dialogHints(dialog) : [], [hint('escape', 'clear')], width),
    };
  }
  if (dialog) return { hints: fitting(dialogHints(dialog), [hint('escape', 'cancel')], width) };

  const { hints, kept } = keyHints(situation, keymap, width);
  if (notice && !isBoxed(notice)) {
    // The 5 columns are the notice's icon and its padding.
    const room = width - textWidth(safeLine(notice.text)) - 5;
    // Where there is little room, the selected item's keys matter more than help and quit.
    return {
      notice,
      hints: room < ROOMY_COLUMNS ? fitting([...hints, ...kept], [], room) : fitting(hints, kept, room),
    };
  }
  const isCut = hintsWidth([...hints, ...kept]) > width;
  const helpAsMore = (each: Hint): Hint => (each.label === 'help' ? { ...each, label: 'more' } : each);
  return { hints: fitting(hints, isCut ? kept.map(helpAsMore) : kept, width) };
}
