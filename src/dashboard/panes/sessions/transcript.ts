import { chatStanding } from '../../../agents/chat-standing.ts';
import type { Overview } from '../../../app/overview/overview.ts';
import type { Context } from '../../../base/context.ts';
import type { PromptPreview } from '../../../chats/answer/preview-prompt.ts';
import type { Chat } from '../../../chats/chat.ts';
import { type History, isTurn } from '../../../chats/history/entries.ts';
import { TranscriptPager } from '../../../chats/history/pager.ts';
import type { WholeSession } from '../../../chats/history/reconcile.ts';
import type { OutgoingState } from '../../../chats/outbox/outgoing.ts';
import { stateOfKey } from '../../../chats/outbox/queue-outgoing.ts';
import { keyOf, outgoingStates } from '../../../chats/outbox/turn-states.ts';
import { readHistory } from '../../../chats/read-session.ts';
import type { ListedSession } from '../../../chats/session.ts';
import type { StoredTurn } from '../../../chats/turn.ts';
import { memoFor } from '../../memo.ts';
import type { Reading } from '../../pane.ts';
import { AsyncValue } from '../../store/async-value.ts';

/** Enough for the selected chat and its two neighbours. */
const TRANSCRIPTS_KEPT = 3;
const QUEUEING_SECONDS = 5;

/** A chat, read for its pages. */
export interface Transcript {
  /** Its list entry, which is replaced whenever its file changes. */
  listed: ListedSession;
  session: WholeSession;
  history: History;
  pager: TranscriptPager;
  isGuestChat: boolean;
  /** What became of each outgoing turn that the pager holds, by its id. */
  outgoing: ReadonlyMap<string, OutgoingState>;
  prompt: AsyncValue<PromptPreview>;
}

/** An LRU cache by file, with the most recently used last. */
const kept = new Map<string, Transcript>();

export function isGuestChat({ settings }: Context, chat: Chat): boolean {
  try {
    return chatStanding(settings, chat) === 'guest';
  } catch {
    // A faulty OWNER_CHATS names no owner. It must not hide the transcript.
    return true;
  }
}

function opened(context: Context, listed: ListedSession, before: Transcript | undefined, toEnd: boolean): Transcript {
  const { session, history } = readHistory(context, listed.chat);
  before?.pager.follow(history, toEnd);
  const { pager, prompt } = before ?? { pager: new TranscriptPager(history), prompt: new AsyncValue<PromptPreview>() };
  const isGuest = isGuestChat(context, listed.chat);
  return { listed, session, history, pager, prompt, isGuestChat: isGuest, outgoing: new Map() };
}

/**
 * A new turn is stored before it is queued, and so briefly looks as if it had failed. This checks the outbox itself.
 */
function checkedFailure(context: Context, chat: Chat, turn: StoredTurn): OutgoingState | undefined {
  const mayYetBeQueued = context.now() - (turn.ts ?? 0) < QUEUEING_SECONDS;
  return stateOfKey(context, chat, keyOf(turn)) ?? (mayYetBeQueued ? undefined : 'failed');
}

function outgoingOf(context: Context, overview: Overview, transcript: Transcript): Transcript['outgoing'] {
  const { listed, pager, outgoing: before } = transcript;
  return memoFor(pager, [pager.moments, overview], () => {
    const stateOf = outgoingStates(context, listed.chat, overview.outbox);
    const states = new Map<string, OutgoingState>();
    for (const turn of turnsIn(transcript)) {
      const listedState = stateOf(turn);
      const state = listedState === 'failed' ? checkedFailure(context, listed.chat, turn) : listedState;
      if (state) states.set(turn.turn_id, state);
    }
    const isSame = states.size === before.size && [...states].every(([id, state]) => before.get(id) === state);
    return isSame ? before : states;
  });
}

export function readTranscript(listed: ListedSession, overview: Overview, { context, following }: Reading): Transcript {
  const known = kept.get(listed.file);
  const transcript = known?.listed === listed ? known : opened(context, listed, known, following);
  if (following && !transcript.pager.atEnd) transcript.pager.toEnd();
  transcript.outgoing = outgoingOf(context, overview, transcript);
  kept.delete(listed.file);
  kept.set(listed.file, transcript);
  for (const oldest of [...kept.keys()].slice(0, -TRANSCRIPTS_KEPT)) kept.delete(oldest);
  return transcript;
}

/** The chat that the detail shows, if it shows one. */
export function transcriptIn(source: unknown): Transcript | undefined {
  return (source as Partial<Transcript> | undefined)?.pager ? (source as Transcript) : undefined;
}

/** The turns that are loaded now, oldest first. */
export function turnsIn(source: unknown): StoredTurn[] {
  return transcriptIn(source)?.pager.moments.filter(isTurn) ?? [];
}
