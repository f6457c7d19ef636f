import { fieldWith, type TextField } from './text-field.ts';

export interface TextEntry {
  kind: 'text';
  label: string;
  placeholder: string;
  value: TextField;
  multiline: boolean;
  /** Enter normally moves on to the next empty text field before it submits. It skips an optional one. */
  optional?: boolean;
}

export interface ChoiceEntry<Value = unknown> {
  kind: 'choice';
  label: string;
  options: readonly { label: string; value: Value }[];
  index: number;
}

export interface SwitchEntry {
  kind: 'switch';
  label: string;
  on: boolean;
  /** What turning it on does. */
  help: string;
}

export type FormField = TextEntry | ChoiceEntry | SwitchEntry;

export type FieldValue<Field> =
  Field extends ChoiceEntry<infer Value>
    ? Value
    : Field extends SwitchEntry
      ? boolean
      : Field extends TextEntry
        ? string
        : undefined;

export interface Form {
  kind: 'form';
  /** Forms with the same name share their history. */
  name: string;
  title: string;
  /** What Enter does, for the footer. */
  verb: string;
  fields: FormField[];
  active: number;
  /** Why the last try was refused. */
  error?: string;
  /** Recomputes the fields after the text at index `changed` is edited. */
  adjust?(fields: FormField[], changed: number): FormField[];
  /** Takes each field's value. Returns the notice to show, or throws a refusal. */
  submit(values: unknown[]): Promise<string | undefined>;
}

export function textField(placeholder: string, label = '', text = ''): TextEntry {
  return { kind: 'text', label, placeholder, value: fieldWith(text), multiline: true };
}

export function lineField(placeholder: string, label = '', text = ''): TextEntry {
  return { ...textField(placeholder, label, text), multiline: false };
}

export function optionalLine(placeholder: string, label: string, text = ''): TextEntry {
  return { ...lineField(placeholder, label, text), optional: true };
}

/** The value of an optional line, or undefined if it was left blank. */
export const ifGiven = (text: string): string | undefined => text.trim() || undefined;

export function choiceField<Value>(
  label: string,
  options: ChoiceEntry<Value>['options'],
  index = 0,
): ChoiceEntry<Value> {
  return { kind: 'choice', label, options, index };
}

export function switchField(label: string, help: string, on = false): SwitchEntry {
  return { kind: 'switch', label, help, on };
}

export function fieldValue(field: FormField): unknown {
  if (field.kind === 'text') return field.value.text;
  return field.kind === 'switch' ? field.on : field.options[field.index]?.value;
}

/** The next option of a choice, or the other state of a switch. */
export function stepped(field: ChoiceEntry | SwitchEntry, by: 1 | -1): FormField {
  if (field.kind === 'switch') return { ...field, on: !field.on };
  return { ...field, index: (field.index + by + field.options.length) % field.options.length };
}

/** In a form of one text and one choice, the cursor stays in the text and Tab changes the choice. */
export function tabbedChoice({ fields: [first, second, ...others] }: Form): ChoiceEntry | undefined {
  return first?.kind === 'text' && second?.kind === 'choice' && others.length === 0 ? second : undefined;
}
