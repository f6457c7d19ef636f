/** Why an operation said no. Each front end maps these to its own exit codes, statuses or messages. */
export type RefusalCode =
  | 'usage'
  | 'invalid'
  | 'too_large'
  | 'blocked'
  | 'disabled'
  | 'not_found'
  | 'conflict'
  | 'busy'
  | 'damaged'
  | 'no_engine';

/** An expected failure. `message` is the cause, in Python Arka's words where it has them; `hint` is the way out. */
export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    readonly code: RefusalCode,
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }
}
