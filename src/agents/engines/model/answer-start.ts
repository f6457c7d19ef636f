const [OPEN, CLOSE] = ['<think>', '</think>'];

/**
 * Holds a stream back until its answer begins. Blank text before a tool call or a failure is no answer, and does not
 * stand in the way of a retry. Nor is the reasoning that some servers put first, between think tags. The library's
 * middleware for those would also cut an answer that merely mentions one.
 */
export class AnswerStart {
  begun = false;
  #held = '';
  #thought = false;

  /** Gives what is to be shown now. */
  push(piece: string): string {
    if (this.begun) return piece;
    this.#held += piece;
    const text = this.#held.trimStart();
    if (OPEN.startsWith(text)) return '';
    if (!text.startsWith(OPEN)) return this.flush();
    this.#thought = true;
    const end = text.indexOf(CLOSE);
    this.#held = end < 0 ? OPEN + text.slice(OPEN.length).slice(-CLOSE.length) : '';
    return end < 0 ? '' : this.push(text.slice(end + CLOSE.length));
  }

  /** Gives what is held, unless that is blank or an unfinished thought. */
  flush(): string {
    const text = this.#held.trimStart();
    if (this.begun || text === '' || text.startsWith(OPEN)) return '';
    this.begun = true;
    return this.#thought ? text : this.#held;
  }
}
