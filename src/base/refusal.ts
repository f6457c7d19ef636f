/** Each front end maps these to its own exit codes, HTTP statuses or messages. */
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

/** An expected failure. `message` is the cause, in Python Arka's wording where it has one; `hint` is the remedy. */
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

export function isRefusal(error: unknown, code: RefusalCode): error is Refusal {
  return error instanceof Refusal && error.code === code;
}

const SYSTEM_ERRORS: Record<string, [cause: string, hint: string]> = {
  ENOSPC: ['the disk is full', 'Free some space and try again; what was stored before is intact.'],
  EDQUOT: ['the disk quota is used up', 'Free some space and try again; what was stored before is intact.'],
  EFBIG: ['the file size limit was reached', 'Raise the limit (ulimit -f); what was stored before is intact.'],
  EROFS: ['the folder is read-only', 'Make it writable, or point CONFIG_DIR and CACHE_DIR elsewhere.'],
  EACCES: ['permission denied', 'Fix its permissions, or point CONFIG_DIR and CACHE_DIR elsewhere.'],
  EPERM: ['permission denied', 'Fix its permissions, or point CONFIG_DIR and CACHE_DIR elsewhere.'],
  ENOTDIR: ['a file stands where a folder is needed', 'Move it, or point CONFIG_DIR and CACHE_DIR elsewhere.'],
};

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** For best-effort reads, where any failure just means that there is no value. */
export function orUndefined<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Any thrown value as a message for the user, without a stack trace. */
export function explain(error: unknown): { message: string; hint?: string } {
  if (error instanceof Refusal) return { message: error.message, hint: error.hint };
  const known = SYSTEM_ERRORS[errorCode(error) ?? ''];
  if (!known) return { message: error instanceof Error ? error.message : String(error) };
  const [cause, hint] = known;
  const path = (error as NodeJS.ErrnoException).path?.replace(/\/\.locks(\/.*)?$/, '');
  return { message: path ? `${cause}: ${path}` : cause, hint };
}

/** The message and the hint as one text. */
export function explainInFull(error: unknown, separator: '. ' | '\n' = '. '): string {
  const { message, hint } = explain(error);
  return hint ? message + separator + hint : message;
}

/** A failure to read a file, as a refusal that names the file. */
export function fileRefusal(path: string, error: unknown): Refusal {
  const { message, hint } = explain(error);
  return new Refusal('invalid', message.includes(path) ? message : `${path}: ${message}`, hint);
}
