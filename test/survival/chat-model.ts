interface ModelTurn {
  word: string;
  /** Only the person sees it. */
  isPrivate?: boolean;
}

/** What a chat should be, said as simply as it can be. Each turn is known by one word. */
export class ChatModel {
  /** The turns between resets, oldest first. */
  readonly stretches: ModelTurn[][] = [[]];
  readonly outbox: string[] = [];
  paused = false;
  /** The turns that Python Arka has pushed since our last write. They are in the window alone. */
  unseen = 0;

  get current() {
    return this.stretches.at(-1);
  }

  get shared() {
    return this.current.filter(({ isPrivate }) => !isPrivate).map(({ word }) => word);
  }

  get transcript() {
    return this.stretches.flatMap((turns, at) => [...(at ? ['---'] : []), ...turns.map(({ word }) => word)]);
  }

  push(word: string, isPrivate?: boolean) {
    this.current.push({ word, isPrivate });
    this.unseen = 0;
  }

  pushByPython(word: string) {
    this.current.push({ word });
    this.unseen++;
  }

  reset() {
    if (this.current.length > 0) this.stretches.push([]);
    this.unseen = 0;
  }

  /** It empties the window, and so loses those of its own turns that we never saw. */
  resetByPython() {
    this.current.splice(this.current.length - this.unseen);
    this.reset();
  }

  undo() {
    this.stretches.push(this.stretches.splice(-2).flat());
    this.unseen = 0;
  }
}
