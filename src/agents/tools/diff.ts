import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';

const DIFF_MS = 2000;
/** A longer diff is not cut, as the person must see all of what they approve. */
const DIFF_CHARS = 500_000;

/** Undefined for a change that is too large to show. */
export function diffOf(name: string, before: string | undefined, after: string): string | undefined {
  const from = before === undefined ? '/dev/null' : `a/${name}`;
  const options = { context: 3, timeout: DIFF_MS, headerOptions: FILE_HEADERS_ONLY };
  const diff = createTwoFilesPatch(from, `b/${name}`, before ?? '', after, undefined, undefined, options);
  return diff === undefined || diff.length > DIFF_CHARS ? undefined : diff.trimEnd();
}
