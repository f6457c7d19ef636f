import { explainInFull } from '../../base/refusal.ts';
import { type Form, type FormField, fieldValue, stepped, type TextEntry, tabbedChoice } from '../input/form.ts';
import type { Key } from '../input/keys.ts';
import { edited, fieldWith } from '../input/text-field.ts';
import type { Store } from '../store/store.ts';
import { editInEditor } from './editor.ts';

const HISTORY_KEPT = 50;

/** Submissions go one after another, so that turns typed in quick succession keep their order. */
const lastSubmission = new WeakMap<Store, Promise<unknown>>();

const historyName = (form: Form, field: number): string => `${form.name} ${field}`;

/** Called on cancelling too, so that text is not lost to an accidental Esc. */
function addToHistory(store: Store, form: Form): void {
  for (const [index, field] of form.fields.entries()) {
    if (field.kind !== 'text' || field.value.text.trim() === '') continue;
    const { text } = field.value;
    const others = store.history.get(historyName(form, index))?.filter((each) => each !== text) ?? [];
    store.history.set(historyName(form, index), [...others, text].slice(-HISTORY_KEPT));
  }
}

/** The form closes at once, so the next keys are not lost in it. A refusal opens it again, as it was. */
function submit(store: Store, form: Form): void {
  const values = form.fields.map(fieldValue);
  const typed = form.fields.flatMap((field) => (field.kind === 'text' ? field.value.text : []));
  const work = async (): Promise<string | undefined> => {
    try {
      return await form.submit(values);
    } catch (error) {
      const reason = explainInFull(error, '\n');
      if (store.operations.isClosing) throw new Error(`${reason}\nYou had typed: ${typed.join(' ')}`);
      if (store.ui.dialog) throw error;
      store.update({ dialog: { ...form, error: reason }, notice: undefined });
      return undefined;
    }
  };
  const submitted = (lastSubmission.get(store) ?? Promise.resolve()).then(work, work);
  lastSubmission.set(store, submitted);
  store.perform(() => submitted);
}

const OPTION_STEPS: Record<string, 1 | -1> = { right: 1, space: 1, left: -1 };
const FIELD_STEPS: Record<string, 1 | -1> = { tab: 1, 'shift+tab': -1, down: 1, up: -1 };

function withField(form: Form, field: FormField, at = form.active): Form {
  const fields = form.fields.with(at, field);
  const isRetyped = field.kind === 'text' && field.value.text !== fieldValue(form.fields[at] as FormField);
  return { ...form, fields: (isRetyped && form.adjust?.(fields, at)) || fields };
}

function afterEditor(store: Store, form: Form, field: TextEntry): Form {
  let result = form;
  store.screen.handOver(() => {
    try {
      result = withField(form, { ...field, value: fieldWith(editInEditor(store.context, field.value.text)) });
    } catch (error) {
      result = { ...form, error: explainInFull(error, '\n') };
    }
  });
  return result;
}

function afterKey(store: Store, form: Form, field: FormField, key: Key): Form {
  const { fields, active } = form;
  // In a text field, Up and Down move through its lines and its history, so only Tab leaves it.
  const move = (field.kind !== 'text' || key.name.endsWith('tab')) && FIELD_STEPS[key.name];
  const choice = tabbedChoice(form);
  if (move && choice) return withField(form, stepped(choice, move), fields.indexOf(choice));
  if (move) return { ...form, active: (active + move + fields.length) % fields.length };
  if (field.kind !== 'text') {
    const step = OPTION_STEPS[key.name];
    return step ? withField(form, stepped(field, step)) : form;
  }
  if (key.name === 'ctrl+o' && field.multiline) return afterEditor(store, form, field);
  const history = store.history.get(historyName(form, active));
  return withField(form, { ...field, value: edited(field.value, key, { multiline: field.multiline, history }) });
}

export function formKey(store: Store, form: Form, key: Key): void {
  const field = form.fields[form.active];
  const isUnfilled = (each: FormField): boolean => each.kind === 'text' && !each.optional && each.value.text === '';
  const unfilled = form.fields.findIndex((each, index) => index > form.active && isUnfilled(each));
  if (key.name === 'enter' && unfilled >= 0) store.update({ dialog: { ...form, active: unfilled } });
  else if (key.name === 'enter' || key.name === 'escape') {
    addToHistory(store, form);
    store.update({ dialog: undefined });
    if (key.name === 'enter') submit(store, form);
  } else if (field) store.update({ dialog: afterKey(store, form, field, key) });
}
