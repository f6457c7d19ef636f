import { type Binding, obstacle, reachable } from '../binding.ts';
import { type Form, tabbedChoice } from '../input/form.ts';
import { keyLabel } from '../input/keys.ts';
import type { TextField } from '../input/text-field.ts';
import { listIn } from '../list.ts';
import type { Situation } from '../situation.ts';
import type { Dialog, Notice } from '../state.ts';
import { safeLine } from '../text/format.ts';
import { textWidth } from '../text/width.ts';
import { SIDE_BY_SIDE_COLUMNS } from './layout.ts';

export interface Hint {
  key: string;
  label: string;
  /** The binding that it stands for. A dialog's keys have none. */
  id?: string;
}

export interface FooterView {
  /** The field of the filter that is being typed. */
  filter?: { value: TextField; placeholder: string };
  /** What has just happened. */
  notice?: Notice;
  /** Those that fit, in order. They start at the left, or end at the right if there is a filter or a notice. */
  hints: Hint[];
}

const hint = (key: string, label: string): Hint => ({ key, label });

/** Each hint has a space before, inside and after it. */
export function hintsWidth(hints: readonly Hint[]): number {
  return hints.reduce((sum, { key, label }) => sum + textWidth(key + label) + 3, 0);
}

/** As many of `hints` as fit, and always those of `kept`, which come last. */
function fitting(hints: Hint[], kept: Hint[], width: number): Hint[] {
  let room = width - hintsWidth(kept);
  const fits = (each: Hint): boolean => {
    room -= hintsWidth([each]);
    return room >= 0;
  };
  return [...hints.filter(fits), ...kept];
}

function formHints(form: Form): Hint[] {
  const [choice, field] = [tabbedChoice(form), form.fields[form.active]];
  const tab = form.fields.length > 1 ? [hint('tab', choice?.label.toLowerCase() ?? 'next field')] : [];
  const start = [hint('enter', form.verb), ...tab];
  if (field?.kind !== 'text')
    return [...start, field?.kind === 'switch' ? hint('space', 'on/off') : hint('←→', 'choose')];
  const long = field.multiline ? [hint('ctrl+j', 'new line'), hint('ctrl+o', 'editor')] : [];
  return [...start, ...long, hint('↑', 'history')];
}

function dialogHints(dialog: Dialog): Hint[] {
  if (dialog.kind === 'confirmation') return [hint('y', 'yes'), hint('n', 'no')];
  if (dialog.kind === 'form') return formHints(dialog);
  return [hint('enter', dialog.kind === 'palette' ? 'run' : 'keep'), hint('↑↓', 'choose')];
}

function hintsOf(bindings: Binding[], situation: Situation): Hint[] {
  return bindings.flatMap((binding) => {
    const {
      id,
      keys: [key],
    } = binding;
    const label = typeof binding.label === 'function' ? binding.label(situation) : binding.label;
    return label && key && !obstacle(binding, situation) ? { id, key: safeLine(keyLabel(key)), label } : [];
  });
}

/** The keys that work now, and what has just happened. */
export function footerOf(situation: Situation, keymap: readonly Binding[], width: number): FooterView {
  const { dialog, notice, pane } = situation.ui;
  if (dialog?.kind === 'filter') {
    return {
      filter: { value: dialog.field, placeholder: listIn(situation.lists, pane).spec.searches ?? 'Filter' },
      hints: fitting(width < 70 ? [] : dialogHints(dialog), [hint('esc', 'clear')], width),
    };
  }
  if (dialog) return { hints: fitting(dialogHints(dialog), [hint('esc', 'cancel')], width) };

  const here = reachable(keymap, situation);
  const isKept = ({ id }: Binding): boolean => id === 'help' || id === 'quit';
  // Getting in, out and on come first, then the pane's own keys; deleting is the first to give up its room.
  const leading = ['back', 'follow', ...(width < SIDE_BY_SIDE_COLUMNS ? ['open'] : [])];
  const rank = ({ id, scope }: Binding): number => {
    if (leading.includes(id)) return 0;
    if (id.startsWith('delete')) return 3;
    return scope ? 1 : 2;
  };
  const hints = situation.covered
    ? [
        hint('↑↓', 'scroll'),
        ...hintsOf(
          here.filter(({ scope }) => scope),
          situation,
        ),
      ]
    : hintsOf(
        here.filter((binding) => !isKept(binding)).sort((a, b) => rank(a) - rank(b)),
        situation,
      );
  const kept = situation.covered ? [hint('esc', 'back')] : hintsOf(here.filter(isKept), situation);
  if (!notice || notice.tone === 'refused') return { hints: fitting(hints, kept, width) };
  // The notice has a mark before it, and air around it.
  return { notice, hints: fitting(hints, width < 70 ? [] : kept, width - textWidth(safeLine(notice.text)) - 5) };
}
