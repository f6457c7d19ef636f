import { randomId } from '../../base/text.ts';
import { isReply, isShared, type StoredTurn, type Turn, usualAuthor } from '../turn.ts';
import { type Amendment, type Entry, type History, isTurn, lineOf } from './entries.ts';
import { NO_SUMMARY, type WholeSession, withReset, withTurns } from './reconcile.ts';
import { countsOf, type Moment, windowOf } from './timeline.ts';

/** A chat under its lock. All that is done to it is stored in one write, or not at all. */
export class OpenChat {
  /** Set by `replaceHistory`: the tail is then the whole history. */
  rewritten = false;

  constructor(
    /** Replace it to change the chat's fields. Turns change only through the methods. */
    public session: WholeSession,
    readonly isNew: boolean,
    readonly now: number,
    private readonly path: string,
    private readonly maxTurns: number,
  ) {}

  get history(): History {
    return { ...this.session.history, path: this.path };
  }

  add(given: Turn): StoredTurn {
    const turn = { turn_id: randomId(), ...given, author: given.author ?? usualAuthor(given) };
    const { session } = this;
    this.session = {
      ...session,
      turns: isShared(turn) ? [...session.turns, turn].slice(-this.maxTurns) : session.turns,
      history: withTurns(session.history, [turn]),
      last_activity: this.now,
      unanswered: isReply(turn) ? undefined : session.unanswered,
    };
    return turn;
  }

  /** Makes a turn private or shared, or marks it as outgoing. */
  amend(turnId: string, set: Amendment): void {
    this.#append({ event: 'amend', of: turnId, set });
    this.session = { ...this.session, turns: windowOf(this.history, this.maxTurns) };
  }

  reset(reason: 'manual' | 'idle'): void {
    const { session, now } = this;
    this.session = {
      ...session,
      turns: [],
      history: { ...withReset(session.history, reason, now), reset_at: now },
      last_activity: now,
      reset_reason: reason,
      reset_at: now,
      unanswered: undefined,
      ...NO_SUMMARY,
    };
  }

  undoReset(): void {
    this.#append({ event: 'undo' });
    this.session = { ...this.session, last_activity: this.now };
    this.#recount();
  }

  /** Rewrites the whole history from `moments`, oldest first. A reset that follows no turn is dropped. */
  replaceHistory(moments: Moment[]): void {
    const tail = moments.filter((each, at) => isTurn(each) || isTurn(moments[at - 1] ?? each)).map(lineOf);
    this.session = { ...this.session, history: { ...this.session.history, size: 0, tail } };
    this.rewritten = true;
    this.#recount();
  }

  #append(entry: Entry): void {
    const { history } = this.session;
    this.session = { ...this.session, history: { ...history, tail: [...history.tail, lineOf(entry)] } };
  }

  #recount(): void {
    const history = { ...this.session.history, ...countsOf(this.history) };
    this.session = { ...this.session, history, turns: windowOf(this.history, this.maxTurns), ...NO_SUMMARY };
  }
}
