export const sameItems = <T>(a: readonly T[], b: readonly T[]): boolean =>
  a.length === b.length && a.every((each, index) => each === b[index]);

/** The earlier of two pieces of plain data, if they are equal, so that React need not draw it again. */
export const keptIfEqual = <T>(before: T | undefined, value: T): T =>
  before !== undefined && JSON.stringify(before) === JSON.stringify(value) ? before : value;

const remembered = new WeakMap<object, { inputs: unknown[]; value: unknown }>();

/** Keeps one worked-out value for an object, for as long as the object lives and the inputs stay the same. */
export function memoFor<T>(owner: object, inputs: unknown[], compute: () => T): T {
  const known = remembered.get(owner);
  if (known && sameItems(known.inputs, inputs)) return known.value as T;
  const value = compute();
  remembered.set(owner, { inputs, value });
  return value;
}
