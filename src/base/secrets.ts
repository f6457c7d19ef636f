// One rule says what a secret is. Commands get no variable that may hold one. In text, only a value that could be
// nothing else is masked, since masking an ordinary word or number spoils a chat for good.

type Variables = Readonly<Record<string, string>>;

/** The variables that hold the webhook's token, which no engine or skill gets unasked. */
export const WEBHOOK_TOKENS = ['WEBHOOK_TOKEN', 'REMOTE_TOKEN'];

export const MASK = '[hidden]';

const PASSWORD_NAME = /PASS(WORD|WD|PHRASE)|(^|_)PASS(_|$)|_PWD?$/i;
const KEY_NAME =
  /(^|_)(API_?KEYS?|SECRETS?|CREDENTIALS?|KEYS?|(AUTH|ACCESS)?TOKEN)(_|$)|_(PAT|AUTH|DSN|COOKIES?)$|(^|_)(AUTHORIZATION|AUTH_HEADER|BEARER|JWT)$/i;
/** These tell of a secret, and are none. */
const DESCRIBING_NAME = /_(FILE|PATH|DIR|UR[LI]|ENDPOINT|NAME|MODEL|TYPE|ENCODING)$|PUBLIC_KEY/i;

/** Shorter values turn up in ordinary text too often. */
const SHORTEST = { key: 8, password: 6 };
const WORD = /^([A-Za-z][a-z]{0,14}|[A-Z]{1,15})$/;
const NUMBER = /^[-+]?\d[\d,._]{0,14}$/;
const PATH = /^(~|\.\.?|\/(home|Users|root|etc|run|var|opt|srv|usr|tmp|mnt))\//;
/** Nobody chooses their own API key, so one made of words is what a local server takes in place of a key. */
const STAND_IN_KEY = /^[a-z]{1,10}[-_ ][a-z]{1,10}$|^[a-z_-]*(no[-_]key|not[-_](needed|required|used))[a-z_-]*$/i;

/** A header's value names its scheme before the key, which turns up without it too. */
const SCHEME = /^(authorization: *)?(bearer|basic|token) +/i;

/** People leave `@` and `/` in a password unescaped, so it runs to the last `@`. A port starts none. */
const URL_PASSWORD = /:\/\/[^\s/:@]*:(?!\d+[/?#])((?:(?!:\/\/)\S)+)@/g;
const URL_TOKEN = /:\/\/([\w-]{20,})[:@]/g;
const NAMED_PART = /(?:^|[?&; ])(?:password|pwd|(?:api_?|account)?key|(?:access_|auth_?)?token|secret)=([^\s&;]+)/gi;
/** Whoever knows the end of a chat service's webhook address can post there. */
const WEBHOOK_PATH = /\/([\w-]{20,})\/?$/g;

export function isSecretName(name: string): boolean {
  return KEY_NAME.test(name) || PASSWORD_NAME.test(name);
}

function isDistinctive(value: string, shortest: number): boolean {
  return value.length >= shortest && ![WORD, NUMBER, PATH].some((ordinary) => ordinary.test(value));
}

/** A value may be a list of keys, or one password that has commas in it. */
function partsOf(value: string): string[] {
  const parts = value.split(/[,;]/).map((part) => part.trim());
  return parts.every((part) => part.length >= SHORTEST.key) ? parts : [value.trim(), ...parts];
}

function secretsByName(name: string, value: string): string[] {
  if (!isSecretName(name) || DESCRIBING_NAME.test(name)) return [];
  if (/KEY$/i.test(name) && !/SECRET/i.test(name) && STAND_IN_KEY.test(value.trim())) return [];
  return partsOf(value.replace(SCHEME, '')).filter((part) =>
    isDistinctive(part, SHORTEST[PASSWORD_NAME.test(name) ? 'password' : 'key']),
  );
}

/** Credentials inside a URL or a connection string. */
function secretsWithin(name: string, value: string): string[] {
  if (!/[/=]/.test(value)) return [];
  const found = (pattern: RegExp): string[] => [...value.matchAll(pattern)].map(([, part = '']) => part);
  const passwords = found(URL_PASSWORD);
  const written = [
    passwords,
    found(URL_TOKEN),
    found(NAMED_PART),
    /HOOK/i.test(name) ? found(WEBHOOK_PATH) : [],
  ].flat();
  const decoded = (part: string): string => process.getBuiltinModule('node:querystring').unescape(part);
  const alone = [...written, ...written.map(decoded)].filter((part) => isDistinctive(part, SHORTEST.password));
  // Between its colon and its @, even a password that is a plain word is unmistakable.
  return [...alone, ...passwords.filter((password) => !alone.includes(password)).map((password) => `:${password}@`)];
}

/** The keys, tokens and passwords among these variables, longest first. */
export function secretsIn(env: Variables): string[] {
  const all = Object.entries(env).flatMap(([name, value]) => [
    ...secretsByName(name, value),
    ...secretsWithin(name, value),
  ]);
  return [...new Set(all)].sort((a, b) => b.length - a.length);
}

export function masked(text: string, secrets: readonly string[]): string {
  const maskFor = (secret: string): string => (secret.startsWith(':') && secret.endsWith('@') ? `:${MASK}@` : MASK);
  return secrets.reduce((result, secret) => result.replaceAll(secret, maskFor(secret)), text);
}

/** The variables that a command may have. PATH and HOME stay even if a weak password happens to be part of them. */
export function withoutSecrets(env: Variables, secrets: readonly string[]): Variables {
  const isHarmless = ([name, value]: [string, string]): boolean =>
    name === 'PATH' || name === 'HOME' || (!isSecretName(name) && masked(value, secrets) === value);
  return Object.fromEntries(Object.entries(env).filter(isHarmless));
}

/** A text of nothing but overlapping secrets must not be held back without end. */
const MOST_OVERLAPS = 8;

/** Masks text that arrives in pieces. An end that could be the start of a secret waits for the next piece. */
export class StreamMask {
  #held = '';

  constructor(private readonly secrets: readonly string[]) {}

  push(piece: string): string {
    const text = this.#held + piece;
    const cut = this.#safeEnd(text);
    this.#held = text.slice(cut);
    return masked(text.slice(0, cut), this.secrets);
  }

  flush(): string {
    const rest = this.#held;
    this.#held = '';
    return masked(rest, this.secrets);
  }

  /** How much can be masked now. Even a whole secret may be the start of a longer one, or overlap the next. */
  #safeEnd(text: string): number {
    const longest = this.secrets[0]?.length ?? 0;
    const opensAt = (at: number, secret: string): boolean =>
      secret.length > text.length - at && secret.startsWith(text.slice(at));
    let cut = Math.max(0, text.length - longest);
    while (cut < text.length && !this.secrets.some((secret) => opensAt(cut, secret))) cut++;
    while (text.length - cut <= longest * MOST_OVERLAPS) {
      const starts = this.secrets.map((secret) => text.indexOf(secret, cut - secret.length + 1));
      const across = starts.find((start) => start >= 0 && start < cut);
      if (across === undefined) return cut;
      cut = across;
    }
    return text.length;
  }
}
