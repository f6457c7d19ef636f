import { explainInFull } from '../../base/refusal.ts';
import { editInEditor } from '../hand-off.ts';
import type { Key } from '../keys.ts';
import type { Form } from '../state.ts';
import { edited, fieldWith, type TextField } from '../text-field.ts';
import type { Store } from './store.ts';

const HISTORY_KEPT = 50;

/** Submissions go one after another, so that turns typed in quick succession keep their order. */
const lastSubmission = new WeakMap<Store, Promise<unknown>>();

const historyName = (form: Form, field: number): string => `${form.name} ${field}`;

/** Also when a form is cancelled, so that a slip of Esc costs nothing. */
function remember(store: Store, form: Form): void {
  for (const [index, { value }] of form.fields.entries()) {
    const earlier = store.history.get(historyName(form, index)) ?? [];
    const entries = [...earlier.filter((text) => text !== value.text), value.text].slice(-HISTORY_KEPT);
    if (value.text.trim() !== '') store.history.set(historyName(form, index), entries);
  }
}

/** The form closes at once, so the next keys are not lost in it. A refusal opens it again, as it was. */
function submit(store: Store, form: Form): void {
  const values = form.fields.map(({ value }) => value.text);
  const submitted = (lastSubmission.get(store) ?? Promise.resolve()).then(() =>
    form.submit(values, form.choice?.index ?? 0),
  );
  lastSubmission.set(
    store,
    submitted.catch(() => {}),
  );
  store.perform(() =>
    submitted.catch((error) => {
      if (store.isClosing) throw new Error(`${explainInFull(error, '\n')}\nYou had typed: ${values.join(' ')}`);
      if (store.ui.dialog) throw error;
      store.update({ dialog: { ...form, error: explainInFull(error, '\n') }, notice: undefined });
    }),
  );
}

function withValue(form: Form, value: TextField): Form {
  return { ...form, fields: form.fields.map((field, index) => (index === form.active ? { ...field, value } : field)) };
}

function afterEditor(store: Store, form: Form, text: string): Form {
  let result = form;
  store.screen.handOver(() => {
    try {
      result = withValue(form, fieldWith(editInEditor(store.context, text)));
    } catch (error) {
      result = { ...form, error: explainInFull(error, '\n') };
    }
  });
  return result;
}

export function formKey(store: Store, form: Form, key: Key): void {
  const { fields, active, choice } = form;
  const field = fields[active];
  const around = (index: number, count: number): number => (index + (key.name === 'tab' ? 1 : count - 1)) % count;
  const unfilled = fields.findIndex(({ value }, index) => index > active && value.text === '');
  if (!field) return;
  if (key.name === 'enter' && unfilled >= 0) store.update({ dialog: { ...form, active: unfilled } });
  else if (key.name === 'enter' || key.name === 'escape') {
    remember(store, form);
    store.update({ dialog: undefined });
    if (key.name === 'enter') submit(store, form);
  } else if (key.name === 'tab' || key.name === 'shift+tab') {
    const changed = choice
      ? { choice: { ...choice, index: around(choice.index, choice.options.length) } }
      : { active: around(active, fields.length) };
    store.update({ dialog: { ...form, ...changed } });
  } else if (key.name === 'ctrl+o' && field.multiline)
    store.update({ dialog: afterEditor(store, form, field.value.text) });
  else {
    const history = store.history.get(historyName(form, active));
    store.update({ dialog: withValue(form, edited(field.value, key, { multiline: field.multiline, history })) });
  }
}
