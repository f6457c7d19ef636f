/** A throttle: runs a task as soon as it can after a request, but at least `milliseconds` after the last run. */
export class Pacer {
  #timer: NodeJS.Timeout | undefined;
  #lastRun = 0;

  constructor(
    private readonly milliseconds: number,
    private readonly task: () => void,
  ) {}

  request(): void {
    const wait = Math.min(this.milliseconds, this.#lastRun + this.milliseconds - Date.now());
    this.#timer ??= setTimeout(() => this.#run(), Math.max(0, wait));
  }

  cancel(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #run(): void {
    this.#timer = undefined;
    this.#lastRun = Date.now();
    this.task();
    // Counted from its end too, or a task that outlasts the pause would leave no time for other work.
    this.#lastRun = Date.now();
  }
}
