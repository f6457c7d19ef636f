import { Refusal } from '../base/refusal.ts';
import { firstChars, oneLine, parseBoolean } from '../base/text.ts';

/** One spelling for `anyBins`, `any_bins` and `Any Bins`. */
export const fold = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, '');
export const shown = (text: string): string => `"${firstChars(oneLine(text), 60)}"`;

/** One object in a manifest. Keys match in any spelling, and the values of all matching keys are used. */
export class Fields {
  readonly #entries: [string, unknown][];

  constructor(
    value: unknown,
    private readonly path = '',
  ) {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) {
      throw new Refusal('invalid', `${path.slice(0, -1) || 'it'} should be a set of named fields`);
    }
    const garbled = Object.keys(value).find((key) => /[\p{Cc}\p{Cf}]/u.test(key));
    if (garbled) throw new Refusal('invalid', `the key ${shown(path + garbled)} holds an invisible character`);
    const isEmpty = (field: unknown): boolean => field === null || field === '' || (field as unknown[]).length === 0;
    this.#entries = Object.entries(value).filter(([, field]) => !isEmpty(field));
  }

  keys(): string[] {
    return this.#entries.map(([key]) => key);
  }

  /** Refuses fields that belong under `parent`. Otherwise wrong indentation would silently drop a requirement. */
  refuseStray(names: string[], parent: string): void {
    // Other programs use an `env` object to set values, and that is not a requirement.
    const isValues = (key: string, value: unknown): boolean => key === 'env' && value?.constructor === Object;
    const [stray] = this.#entries.find(([key, value]) => names.includes(fold(key)) && !isValues(key, value)) ?? [];
    if (stray) throw new Refusal('invalid', `${this.path}${stray} should be inside ${parent}`);
  }

  records(name: string): Fields[] {
    return this.#values(name).map((value) => new Fields(value, `${this.path}${name}.`));
  }

  /** For a field that other programs also fill with prose: only the records in it, alone or in a list. */
  looseRecords(name: string): Fields[] {
    const records = this.#values(name)
      .flat()
      .filter((value) => value?.constructor === Object);
    return records.map((value) => new Fields(value, `${this.path}${name}.`));
  }

  /** The texts in a list that may also hold records. */
  looseList(name: string): string[] {
    return this.#values(name)
      .flat()
      .filter((value) => typeof value === 'string');
  }

  text(name: string): string | undefined {
    const [value] = this.#values(name);
    if (typeof value === 'object') throw new Refusal('invalid', `${this.path}${name} should be text`);
    return value === undefined ? undefined : String(value).trim();
  }

  flag(name: string, fallback: boolean): boolean {
    const word = this.text(name);
    if (word === undefined) return fallback;
    const parsed = parseBoolean(word);
    if (parsed !== undefined) return parsed;
    throw new Refusal('invalid', `${this.path}${name} should be true or false, not ${shown(word)}`);
  }

  /** For descriptive fields, where a list or an object such as `{name, email}` is flattened and not refused. */
  label(name: string): string | undefined {
    const [value] = this.#values(name);
    const parts = typeof value === 'object' ? Object.values(value as object) : [value];
    return oneLine(parts.filter((part) => typeof part !== 'object').join(', ')) || undefined;
  }

  /** A list, or one text with commas. */
  list(name: string): string[] {
    const items = this.#values(name).flatMap((value) => (typeof value === 'string' ? value.split(',') : value));
    if (items.some((item) => typeof item !== 'string')) {
      throw new Refusal('invalid', `${this.path}${name} should be text or a list of texts`);
    }
    return (items as string[]).map(oneLine).filter(Boolean);
  }

  #values(name: string): unknown[] {
    return this.#entries.filter(([key]) => fold(key) === fold(name)).map(([, value]) => value);
  }
}
