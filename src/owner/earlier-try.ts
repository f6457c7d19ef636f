/** A sub-agent or a reminder that was started for a message: its task or text, and a line that describes it. */
export interface Started {
  text: string;
  line: string;
}

/**
 * A message that is retried or replayed is answered from its start, by a model that does not know what the earlier try
 * started and may word it differently. So each of those holds back one call, whatever its words, and any with the same.
 * The function gives what to tell the model in place of doing the call.
 */
export function repeatGuard(earlier: Started[]): (text: string) => string | undefined {
  const unmet = new Set(earlier);
  return (text) => {
    const repeated = earlier.find((each) => each.text.trim() === text.trim()) ?? [...unmet][0];
    if (!repeated) return undefined;
    unmet.delete(repeated);
    const lines = earlier.map(({ line }) => line).join('\n');
    return `Not done again. An earlier try at this message already started:\n${lines}\nCall again only for something else.`;
  };
}
