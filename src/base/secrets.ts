// Environments are filtered broadly: commands get no variable that may hold a secret. Text is masked narrowly: only
// values that cannot be ordinary words or numbers, since masking those would permanently spoil a chat.

type Variables = Readonly<Record<string, string>>;

/** The variables that hold the webhook's token. Engines and skills do not get them by default. */
export const WEBHOOK_TOKENS = ['WEBHOOK_TOKEN', 'REMOTE_TOKEN'];

export const MASK = '[hidden]';

const PASSWORD_NAME = /PASS(WORD|WD|PHRASE)|(^|_)PASS(_|$)|_PWD?$/i;
const KEY_NAME =
  /(^|_)(API_?KEYS?|SECRETS?|CREDENTIALS?|KEYS?|(AUTH|ACCESS)?TOKEN)(_|$)|_(PAT|AUTH|DSN|COOKIES?)$|(^|_)(AUTHORIZATION|AUTH_HEADER|BEARER|JWT)$/i;
/** Names such as API_KEY_FILE, whose value is about a secret but is not one. */
const DESCRIBING_NAME =
  /_(FILE|PATH|DIR|UR[LI]|ENDPOINT|NAME|MODEL|TYPE|ENCODING|PREFIX|SUFFIX|TTL|EXPIRY|LIFETIME|TIMEOUT|LIMIT|ALGORITHM|SCOPES?|ISSUER|AUDIENCE)$|PUBLIC_KEY/i;

/** Shorter values turn up in ordinary text too often. */
const SHORTEST = { key: 8, password: 6 };
const WORD = /^([A-Za-z][a-z]{0,14}|[A-Z]{1,15})$/;
const NUMBER = /^[-+]?\d[\d,._]{0,14}$/;
const PATH = /^(~|\.\.?|\/(home|Users|root|etc|run|var|opt|srv|usr|tmp|mnt))\//;
/** Real API keys are random, so one made of words is a dummy for a local server, such as `not-needed`. */
const STAND_IN_KEY = /^[a-z]{1,10}[-_ ][a-z]{1,10}$|^[a-z_-]*(no[-_]key|not[-_](needed|required|used))[a-z_-]*$/i;

/** Stripped from a header's value, so that the bare key is masked too. */
const SCHEME = /^(authorization: *)?(bearer|basic|token) +/i;

/** Passwords often contain an unescaped `@` or `/`, so match up to the last `@`, unless the colon starts a port. */
const URL_PASSWORD = /:\/\/[^\s/:@]*:(?!\d+[/?#])((?:(?!:\/\/)\S)+)@/g;
const URL_TOKEN = /:\/\/([\w-]{20,})[:@]/g;
const NAMED_PART = /(?:^|[?&; ])(?:password|pwd|(?:api_?|account)?key|(?:access_|auth_?)?token|secret)=([^\s&;]+)/gi;
/** The last path segment of a Slack or Discord webhook URL is a credential. */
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

/** A JSON copy of `value` with every string masked, except those under `keptKeys`, such as a type tag. */
export function maskedDeep<T>(value: T, secrets: readonly string[], keptKeys: string[] = []): T {
  return JSON.parse(JSON.stringify(value), (key, field) =>
    typeof field === 'string' && !keptKeys.includes(key) ? masked(field, secrets) : field,
  );
}

/** The variables that a command may have. PATH and HOME stay even if a weak password happens to be part of them. */
export function withoutSecrets(env: Variables, secrets: readonly string[]): Variables {
  const isHarmless = ([name, value]: [string, string]): boolean =>
    name === 'PATH' || name === 'HOME' || (!isSecretName(name) && masked(value, secrets) === value);
  return Object.fromEntries(Object.entries(env).filter(isHarmless));
}

/** Bounds the buffer when the text is an endless chain of overlapping secrets. */
const MOST_OVERLAPS = 8;

/** Masks streamed text. A tail that could be the start of a secret is buffered until the next piece. */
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

  /** The length that is safe to emit. Even a complete secret may be the prefix of a longer one, or overlap the next. */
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
