const SECRET_NAME = /(^|_)(API_?KEYS?|SECRET|TOKEN|PASSWORD|PASSWD|CREDENTIALS?|(ACCESS|PRIVATE|SECRET)_KEY)(_|$)/i;
/** The key to our own door, which no engine or skill gets unasked. */
export const WEBHOOK_TOKENS = ['WEBHOOK_TOKEN', 'REMOTE_TOKEN'];

const MASK = '[hidden]';

/** Shorter values are ordinary words too often to be masked. */
const SHORTEST_SECRET = 8;

/** A development password such as `postgres` is a word that answers need, so masking it would spoil them. */
const PLAIN_WORD = /^[a-z]{1,15}$/i;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

/** A value may be a list of keys, or one password that has commas in it. */
function partsOf(value: string): string[] {
  const parts = value.split(/[,;]/).map((part) => part.trim());
  return parts.every((part) => part.length >= SHORTEST_SECRET) ? parts : [value.trim(), ...parts];
}

/** The values of the variables that hold keys and tokens, longest first. */
export function secretsIn(env: Readonly<Record<string, string>>): string[] {
  return Object.entries(env)
    .filter(([name]) => isSecretName(name) && !/_(FILE|PATH|DIR|URL)$/.test(name))
    .filter(([name, value]) => !(/PASSW/i.test(name) && PLAIN_WORD.test(value)))
    .flatMap(([, value]) => partsOf(value))
    .filter((value) => value.length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
}

export function masked(text: string, secrets: readonly string[]): string {
  return secrets.reduce((result, secret) => result.replaceAll(secret, MASK), text);
}

/** Masks text that arrives in pieces. An end that could be the start of a secret waits for the next piece. */
export class StreamMask {
  #held = '';

  constructor(private readonly secrets: readonly string[]) {}

  push(piece: string): string {
    const text = masked(this.#held + piece, this.secrets);
    let cut = Math.max(0, text.length - (this.secrets[0]?.length ?? 0));
    while (cut < text.length && !this.secrets.some((secret) => secret.startsWith(text.slice(cut)))) cut++;
    this.#held = text.slice(cut);
    return text.slice(0, cut);
  }

  flush(): string {
    const rest = this.#held;
    this.#held = '';
    return rest;
  }
}
