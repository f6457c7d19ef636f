// Some chat-completions servers ignore `stream`, and answer with one JSON value. The libraries read only streams.

/** Far more than any answer. A body that passes it is handed on as it is. */
const MOST_BYTES = 16 * 1024 * 1024;

interface Completion {
  choices: { message: { tool_calls?: object[] | null } }[];
  usage?: object;
}

/** Undefined for any other body, such as an error. */
function eventsOf(body: Buffer): Buffer | undefined {
  try {
    const completion: Completion = JSON.parse(new TextDecoder().decode(body));
    const choices = completion.choices.map(({ message, ...choice }) => ({
      ...choice,
      delta: { ...message, tool_calls: message.tool_calls?.map((call, index) => ({ ...call, index })) },
    }));
    // In a stream, Groq's library looks for the usage under a name of its own.
    const chunk = JSON.stringify({ ...completion, choices, x_groq: { usage: completion.usage } });
    return choices.length > 0 ? Buffer.from(`data: ${chunk}\n\ndata: [DONE]\n\n`) : undefined;
  } catch {
    return undefined;
  }
}

/** A stream passes through, and a whole completion becomes one. The body tells which, as servers mislabel both. */
export async function* asEventStream(pieces: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const held: Buffer[] = [];
  let firstInk: string | undefined;
  let size = 0;
  for await (const piece of pieces) {
    firstInk ||= piece.toString().trimStart()[0];
    size += piece.length;
    held.push(piece);
    if ((firstInk && firstInk !== '{') || size > MOST_BYTES) yield* held.splice(0);
  }
  const body = Buffer.concat(held);
  if (body.length > 0) yield eventsOf(body) ?? body;
}
