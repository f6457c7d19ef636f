import { LogWriter, readLog } from '../../../../base/files/event-log.ts';
import { maskedDeep, StreamMask } from '../../../../base/secrets.ts';
import { type ModelTurn, resultTurn, textTurn } from '../conversation.ts';

const CUT_OFF =
  'The run was stopped during this call. It may have happened in full, in part or not at all: check before you repeat it.';
const NEVER_RUN = 'Not run: the run was stopped before this call.';

/** One line of the file. */
type Entry =
  | { turn: ModelTurn }
  /** Replaces all earlier entries. Written when older turns have been shortened. */
  | { turns: ModelTurn[] }
  /** A streamed piece of an unfinished turn. Null discards the pieces so far. */
  | { draft: string | null };

function isTurn(turn: ModelTurn | undefined): boolean {
  return ['user', 'assistant', 'tool'].includes(turn?.role ?? '') && Array.isArray(turn?.content);
}

/** Ensures that each tool call is followed by exactly one result, even if a kill or a damaged line lost it. */
function withEveryResult(stored: ModelTurn[]): ModelTurn[] {
  const turns: ModelTurn[] = [];
  let waiting: { toolCallId: string; toolName: string }[] = [];
  const settle = (): void => {
    turns.push(...waiting.map((call, index) => resultTurn(call, false, index === 0 ? CUT_OFF : NEVER_RUN)));
  };
  for (const turn of stored) {
    if (turn.role !== 'tool') {
      settle();
      waiting = turn.content.flatMap((part) => (part.type === 'tool-call' ? part : []));
      turns.push(turn);
    } else if (turn.content[0]?.type === 'tool-result' && turn.content[0].toolCallId === waiting[0]?.toolCallId) {
      waiting.shift();
      turns.push(turn);
    }
  }
  settle();
  return turns;
}

/** A run's turns as its model said and saw them, from its task on. Empty for a run that has kept none. */
export function readTranscript(path: string): ModelTurn[] {
  let turns: ModelTurn[] = [];
  let draft = '';
  for (const entry of readLog<Entry>(path)) {
    if ('turns' in entry && Array.isArray(entry.turns)) turns = entry.turns.filter(isTurn);
    if ('turn' in entry && isTurn(entry.turn)) turns.push(entry.turn);
    draft = 'draft' in entry && entry.draft !== null ? draft + entry.draft : '';
  }
  return withEveryResult(draft.trim() ? [...turns, textTurn('assistant', draft)] : turns);
}

/** Appends to a run's transcript, with no key or token in it. */
export class TranscriptWriter {
  readonly #log: LogWriter<Entry>;
  readonly #draft: StreamMask;

  constructor(
    path: string,
    private readonly secrets: readonly string[],
  ) {
    this.#log = new LogWriter(path);
    this.#draft = new StreamMask(secrets);
  }

  add(entry: { turn: ModelTurn } | { turns: ModelTurn[] } | { draft: null }): void {
    this.#draft.flush();
    this.#log.append(maskedDeep(entry, this.secrets));
  }

  draft(piece: string): void {
    const draft = this.#draft.push(piece);
    if (draft) this.#log.append({ draft });
  }

  close(): void {
    this.#log.close();
  }
}
