export const sameItems = <T>(a: readonly T[], b: readonly T[]): boolean =>
  a.length === b.length && a.every((each, index) => each === b[index]);

/** Returns `before` if it is deeply equal to `value`, so that memoised components skip their render. */
export const keptIfEqual = <T>(before: T | undefined, value: T): T =>
  before !== undefined && JSON.stringify(before) === JSON.stringify(value) ? before : value;

const memos = new WeakMap<object, { inputs: unknown[]; value: unknown }>();

/**
 * Memoises one value per `owner`, like `useMemo` with `inputs` as its dependencies. Each object has a single slot, so
 * two callers must not share an owner.
 */
export function memoFor<T>(owner: object, inputs: unknown[], compute: () => T): T {
  const known = memos.get(owner);
  if (known && sameItems(known.inputs, inputs)) return known.value as T;
  const value = compute();
  memos.set(owner, { inputs, value });
  return value;
}
