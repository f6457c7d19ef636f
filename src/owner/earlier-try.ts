/** A sub-agent or a reminder that was started for a message: its task or text, and a line that describes it. */
export interface Started {
  text: string;
  line: string;
}

/**
 * A retried or replayed message is answered from scratch, by a model that does not know what the earlier try started
 * and may word the same call differently. So each thing that was started blocks one call, whatever its text, and also
 * every call with the same text. The guard returns what to tell the model instead, or undefined to let the call go on.
 */
export function repeatGuard(earlier: Started[]): (text: string) => string | undefined {
  const unmatched = new Set(earlier);
  return (text) => {
    const repeated = earlier.find((each) => each.text.trim() === text.trim()) ?? [...unmatched][0];
    if (!repeated) return undefined;
    unmatched.delete(repeated);
    const lines = earlier.map(({ line }) => line).join('\n');
    return `Not done again. An earlier try at this message already started:\n${lines}\nCall again only for something else.`;
  };
}
