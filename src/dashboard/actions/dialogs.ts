import { agentPaths } from '../../agents/files/agent-store.ts';
import { type FieldValue, type Form, type FormField, fieldValue } from '../input/form.ts';
import { listIn } from '../list.ts';
import type { Store } from '../store/store.ts';

interface FormRequest<Fields> extends Pick<Form, 'name' | 'title' | 'verb'> {
  /** In the order that they are shown. */
  fields: Fields;
  /** By the name of a text field: a function that returns the fields to replace whenever that text changes. */
  onTyped?: { [Name in keyof Fields]?: (text: string) => Partial<Fields> };
  /** Returns the notice to show, or throws a refusal. */
  submit(values: { [Name in keyof Fields]: FieldValue<Fields[Name]> }): Promise<string | undefined>;
}

/** A field that is undefined is left out of the form. */
export function openForm<Fields extends Record<string, FormField | undefined>>(
  store: Store,
  request: FormRequest<Fields>,
): void {
  const shown = Object.entries(request.fields).filter((entry): entry is [string, FormField] => entry[1] !== undefined);
  const submit = (values: unknown[]): Promise<string | undefined> =>
    request.submit(Object.fromEntries(shown.map(([name], index) => [name, values[index]])) as never);
  const adjust = (fields: FormField[], changed: number): FormField[] => {
    const replaced = request.onTyped?.[shown[changed]?.[0] ?? '']?.(fieldValue(fields[changed] as FormField) as string);
    return shown.map(([name], index) => replaced?.[name] ?? (fields[index] as FormField));
  };
  store.update({
    dialog: { ...request, kind: 'form', active: 0, fields: shown.map(([, field]) => field), adjust, submit },
    ...(store.ui.page === 'help' && { page: 'item', focus: 'list' }),
  });
}

/** The agents that a form can offer: those with a file, then the coding agents that are installed. */
export function agentNames({ context, scene }: Store): string[] {
  const saved = agentPaths(context.settings).map(([name]) => name);
  return [...new Set([...saved, ...(scene.overview.codingAgents ?? [])])];
}

/** Asks about the selected item, and closes if that is gone. `agree` must not read the selection, which may move. */
export function confirmForSelected(store: Store, text: string, agree: () => Promise<string | undefined>): void {
  const { pane } = store.ui;
  const key = listIn(store.scene.lists, pane).selectedKey;
  store.update({ dialog: { kind: 'confirmation', text, agree, about: key === undefined ? undefined : { pane, key } } });
}

export function confirm(store: Store, text: string, agree: () => Promise<string | undefined>): void {
  store.update({ dialog: { kind: 'confirmation', text, agree } });
}
