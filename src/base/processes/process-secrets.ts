import { MASK, masked } from '../secrets.ts';

// Command lines and URLs often carry keys that are in none of our settings, so these mask by pattern.

const SECRET_LABEL =
  /key|token|secret|passw|pwd|credential|auth(?!or(?!i))|bearer|cookie|header|(?:^|[-_])(?:pass|pat|dsn)$/i;
const KNOWN_PREFIX = /^(?:[sprk]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza|hf_|eyJ)[\w.-]{8,}/;

/** A known vendor prefix, a UUID, or a long unbroken run of letters and digits. */
function looksLikeKey(word: string): boolean {
  if (KNOWN_PREFIX.test(word) || /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(word)) return true;
  return word.split(/[^a-z\d]/i).some((run) => run.length >= 20 && /\d/.test(run) && /[a-z]/i.test(run));
}

const hideKeys = (text: string): string => text.replace(/[\w.+-]+/g, (part) => (looksLikeKey(part) ? MASK : part));

/** Without credentials, query or fragment, and with keys in its path hidden. */
export function publicUrl(url: string): string {
  const scheme = /^[^/]*\/\//.exec(url)?.[0] ?? '';
  // Passwords often contain an unescaped / or #. So unless the colon starts a port, strip up to the last @.
  const rest = url.slice(scheme.length).replace(/^(?:[^/?#:]*:(?!\d+[/?#]).*@|[^/?#]*@)/s, '');
  return hideKeys(scheme + rest.replace(/[?#;].*/s, ''));
}

function namesSecret(word: string): boolean {
  return /^(?:-H|-u|--user|bearer|basic)$/i.test(word) || (/^-[^=]*$|:$/.test(word) && SECRET_LABEL.test(word));
}

function publicWord(word: string): string {
  const [, name, sign, value] = /^([\w.-]+)(=|:(?!\/\/))(.+)$/s.exec(word) ?? [];
  if (name && value) {
    const isVariable = sign === '=' && !name.startsWith('-');
    if (isVariable || SECRET_LABEL.test(name)) return `${name}${sign}${MASK}`;
    if (value.includes('://')) return `${name}${sign}${publicUrl(value)}`;
  }
  if (word.includes('://')) return publicUrl(word);
  return /^[{[]/.test(word) && SECRET_LABEL.test(word) ? MASK : hideKeys(word);
}

/** A command line with its secrets masked. Recurses into arguments that are command lines, as after `sh -c`. */
export function publicCommand(args: string[], secrets: readonly string[]): string {
  const shown = args.map((arg, index) => {
    const previous = args[index - 1] ?? '';
    if (namesSecret(previous) && !/^--?[a-z]/i.test(arg)) return MASK;
    const words = arg.trim().split(/\s+/);
    const isOneValue = words.length === 1 || /^(?:[{[]|-[\w-]+=)/.test(arg);
    return isOneValue ? publicWord(arg) : publicCommand(words, []);
  });
  return masked(shown.join(' '), secrets);
}
