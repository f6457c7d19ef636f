import { dotted, hanging, safeLine, safeText } from './format.ts';
import { type Action, keyLabel } from './keymap.ts';
import { paletteMatches, scopeTitle } from './palette.ts';
import type { Dialog, Form, UiState } from './state.ts';
import { fit, wrap } from './text.ts';
import { fieldLines } from './text-field-lines.ts';
import type { Theme } from './theme.ts';

/** The box under the detail pane: a form, a question, the command list, or a refusal. */
export interface Dock {
  title: string;
  tone: 'accent' | 'warn' | 'bad';
  lines: string[];
}

interface Room {
  width: number;
  height: number;
}

const FIELD_LINES = 8;
const PALETTE_LINES = 14;

function choiceLines({ choice }: Form, width: number, theme: Theme): string[] {
  if (!choice) return [];
  const options = choice.options.map((option, index) =>
    index === choice.index ? theme.bold(theme.accent(`● ${safeLine(option)}`)) : theme.muted(`○ ${safeLine(option)}`),
  );
  return hanging(theme.muted(`${choice.label} `), options.join('  '), width);
}

function formLines(form: Form, { width, height }: Room, theme: Theme): string[] {
  const error = form.error === undefined ? [] : hanging(theme.bad('✗ '), safeText(form.error), width);
  const below = [...choiceLines(form, width, theme), ...error].slice(0, Math.max(0, height - form.fields.length));
  const leadWidth = Math.max(...form.fields.map(({ label }) => label.length && label.length + 1));
  const room = Math.max(1, Math.min(FIELD_LINES, height - below.length - (form.fields.length - 1)));
  const fields = form.fields.flatMap(({ label, value, placeholder }, index) => {
    const active = index === form.active;
    const lead = theme.muted(label.padEnd(leadWidth)) + (active ? theme.accent('› ') : '  ');
    const look = { width: Math.max(2, width - leadWidth - 2), height: active ? room : 1, active, placeholder };
    return fieldLines(value, look, theme).map((line, row) => (row === 0 ? lead : ' '.repeat(leadWidth + 2)) + line);
  });
  return [...fields, ...below];
}

function paletteLines(
  dialog: Extract<Dialog, { kind: 'palette' }>,
  actions: Action[],
  { width, height }: Room,
  theme: Theme,
): string[] {
  const [input] = fieldLines(
    dialog.field,
    { width: width - 2, height: 1, active: true, placeholder: 'Type to search' },
    theme,
  );
  const rows = Math.max(1, Math.min(PALETTE_LINES, height - 1));
  const top = Math.max(0, dialog.index - rows + 1);
  const commandWidth = width >= 70 ? 26 : width >= 44 ? 19 : 0;
  const scopeWidth = width >= 100 ? 12 : 0;
  const lines = actions.slice(top, top + rows).map((action, row) => {
    const line = [
      top + row === dialog.index ? '▸ ' : '  ',
      theme.accent(fit(safeLine(keyLabel(action.keys[0] ?? '')), 6)),
      theme.muted(fit(scopeTitle(action), scopeWidth)),
      fit(action.help, width - 9 - commandWidth - scopeWidth),
      ` ${theme.muted(fit(action.command ?? '', commandWidth))}`,
    ].join('');
    return top + row === dialog.index ? theme.selected(line) : line;
  });
  const shown = lines.length > 0 ? lines : [theme.muted('No action matches.')];
  // A steady height keeps the input from jumping as the list narrows.
  return [theme.accent(': ') + input, ...Array.from({ length: rows }, (_, row) => shown[row] ?? '')];
}

export function dockOf(ui: UiState, keymap: Action[], room: Room, theme: Theme): Dock | undefined {
  const { dialog, notice } = ui;
  const dock = (title: string, tone: Dock['tone'], lines: string[]): Dock => ({
    title,
    tone,
    lines: lines.slice(0, room.height),
  });
  if (dialog?.kind === 'form') return dock(safeLine(dialog.title), 'accent', formLines(dialog, room, theme));
  if (dialog?.kind === 'palette') {
    return dock(
      'Commands',
      'accent',
      paletteLines(dialog, paletteMatches(keymap, dialog.field.text, ui.pane), room, theme),
    );
  }
  if (dialog?.kind === 'question') {
    const answers = dotted(theme, `${theme.accent('y')} yes`, `${theme.accent('n')} no`);
    return dock('Are you sure?', 'warn', [...wrap(safeText(dialog.text), room.width), answers]);
  }
  return notice?.tone === 'refused' ? dock('Not done', 'bad', wrap(safeText(notice.text), room.width)) : undefined;
}
