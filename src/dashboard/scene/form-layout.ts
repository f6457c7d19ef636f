import { type ChoiceEntry, type Form, type FormField, tabbedChoice } from '../input/form.ts';
import { fieldLines } from '../input/text-field-lines.ts';
import { safeLine, safeText } from '../text/format.ts';
import { type Theme, UNSTYLED } from '../text/theme.ts';
import { wrap } from '../text/width.ts';

const FIELD_LINES = 8;

export interface FieldRow {
  field: FormField;
  /** Its place among the form's fields. */
  index: number;
  active: boolean;
  /** The columns before its value, for the label and the mark of the active field. */
  indent: number;
  height: number;
}

export interface FormLayout {
  /** The fields that have room. The active one always has. */
  rows: FieldRow[];
  error: string[];
  height: number;
}

function choiceLines({ options, index }: ChoiceEntry, width: number, theme: Theme): string[] {
  const draw = (label: string, at: number): string =>
    at === index ? theme.bold(theme.accent(`● ${label}`)) : theme.muted(`○ ${label}`);
  return wrap(options.map(({ label }, at) => draw(safeLine(label), at)).join('  '), width);
}

interface ChoiceView {
  lines: string[];
  /** The first line to show, so that the chosen option is in view. */
  top: number;
}

export function choiceView(choice: ChoiceEntry, width: number, height: number, theme: Theme): ChoiceView {
  const lines = choiceLines(choice, width, theme);
  const chosen = lines.findIndex((line) => line.includes('●'));
  return { lines, top: Math.max(0, Math.min(lines.length - height, chosen)) };
}

/** Each field gets a line. What is left goes to the error, then to choices that wrap, then to the active text. */
export function formLayout(form: Form, width: number, height: number): FormLayout {
  const tabbed = tabbedChoice(form);
  const labelWidth = Math.max(
    ...form.fields.map((field) => (field === tabbed || !field.label ? 0 : field.label.length + 1)),
  );
  const error = form.error === undefined ? [] : wrap(safeText(form.error), width - 2);
  // In a long form the fields scroll, so that the reason for a refusal is seen.
  const fieldRoom = Math.max(1, height - (form.fields.length > 2 ? Math.min(error.length, 2) : 0));
  const top = Math.max(0, form.active - fieldRoom + 1);
  const rows = form.fields.slice(top, top + fieldRoom).map((field, index) => ({
    field,
    index: top + index,
    active: top + index === form.active,
    indent: field === tabbed ? field.label.length + 1 : labelWidth + 2,
    height: 1,
  }));
  let spare = height - rows.length;
  const take = (lines: number): number => {
    const given = Math.max(0, Math.min(spare, lines));
    spare -= given;
    return given;
  };
  const shownError = error.slice(0, take(error.length));
  for (const row of rows) {
    if (row.field.kind === 'choice')
      row.height += take(choiceLines(row.field, width - row.indent, UNSTYLED).length - 1);
  }
  for (const row of rows) {
    if (!row.active || row.field.kind !== 'text') continue;
    row.height += take(fieldLines(row.field.value, Math.max(2, width - row.indent), FIELD_LINES).lines.length - 1);
  }
  return { rows, error: shownError, height: height - spare };
}
