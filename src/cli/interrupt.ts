/** Aborts on the first SIGINT or SIGTERM. A second one ends the process as usual. */
export function interruptSignal(): AbortSignal {
  const interrupt = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => interrupt.abort(new Error('Cancelled.')));
  return interrupt.signal;
}
