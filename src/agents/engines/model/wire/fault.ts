import { explainInFull, Refusal } from '../../../../base/refusal.ts';
import { masked } from '../../../../base/secrets.ts';
import { firstChars, oneLine } from '../../../../base/text.ts';
import { hostOf, type Setting } from '../account.ts';
import { type Candidate, labelOf } from '../choose-model.ts';
import { variableOf } from '../providers.ts';
import { causeIn } from './error-body.ts';
import { Rejection } from './exchange.ts';
import { Unreachable } from './http.ts';

const CAUSE_CHARS = 240;
const WRONG_KEY = /API_KEY_INVALID|api.key (not valid|expired)|(invalid|incorrect) api.key/i;
const NO_CREDIT = /insufficient.(quota|balance|credit)|credit balance/i;
const NO_TOOLS =
  /(not support|unsupported|no endpoints found that support)[^.]{0,30}(tool|function)|(tool|function)[^.]{0,40}not (supported|enabled)|enable-auto-tool-choice|tools param requires/i;
const NO_MODEL =
  /model_not_found|model_decommissioned|(invalid|unknown|not a valid) model|model.{0,120}(not found|not exist|decommissioned|deprecated|retired|no longer)/i;
const OWN_REASONING =
  /(reasoning|thinking|signature).{0,80}(unsupported|not (permitted|allowed|supported)|invalid)|(invalid|unknown|unrecognized|extra_forbidden).{0,80}(reasoning|thinking|signature)/i;
const OVERFLOW =
  /context.(length|window|size|limit)|(prompt|input|request) (is )?too (long|large)|maximum (prompt|input|allowed input) length|maximum number of tokens|model token limit|too many tokens|reduce the length/i;
const STATED_WINDOW =
  /(?:"n_ctx": ?|(?:context|prompt) (?:length|size) (?:is |of |\()|tokens allowed \(|token limit: |tokens > )(\d{3,})/i;

/** Why a call to a model failed, in one line. The kind decides what is tried next. */
export class Fault extends Error {
  constructor(
    readonly kind:
      | 'key'
      | 'credit'
      | 'rate'
      | 'model'
      | 'tools'
      | 'reasoning'
      | 'long'
      | 'idle'
      | 'passing'
      | 'down'
      | 'final',
    message: string,
    /** What the provider said of how long to wait, or of how many tokens the model takes. */
    readonly stated: { waitMs?: number; window?: number } = {},
  ) {
    super(message);
  }
}

export function tooLong(candidate: Candidate, cause: string, window?: number): Fault {
  return new Fault('long', `the conversation is too long for ${labelOf(candidate)}: ${cause}`, { window });
}

function retryAfterMs({ headers, body }: Rejection): number | undefined {
  const after = String(headers['retry-after'] ?? /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1] ?? '');
  const waits = [
    Number(headers['retry-after-ms']),
    after ? Number(after) * 1000 : Number.NaN,
    Date.parse(after) - Date.now(),
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

/** The error and its causes. A stream's own errors are plain values. */
function chainOf(error: unknown): unknown[] {
  return error instanceof Error && error.cause !== undefined ? [error, ...chainOf(error.cause)] : [error];
}

function unreachable({ account }: Candidate, error: Unreachable, brief: (text?: string) => string): Fault {
  const { slug, local } = account.provider;
  const last = chainOf(error).at(-1) as NodeJS.ErrnoException;
  const code = /^(?!UND_ERR)[A-Z_]+$/.test(String(last?.code)) ? String(last.code) : brief(last?.message);
  const suspects = ['the network', error.proxy ?? [], account.ownBase ? account.base.variable : []].flat();
  const wayOut =
    local && !error.proxy ? `Start it, or change ${account.base.variable}.` : `Check ${suspects.join(' and ')}.`;
  const kind = /ECONNREFUSED|ENOTFOUND|CERT|Proxy response \(4/.test(code) ? 'down' : 'passing';
  return new Fault(kind, `cannot reach ${slug} at ${hostOf(account)} (${code}). ${wayOut}`);
}

function rejected(candidate: Candidate, rejection: Rejection, key: Setting | undefined, cause: string): Fault {
  const { account, model } = candidate;
  const { slug } = account.provider;
  const { status, body } = rejection;
  const said = body.slice(0, 4000);
  const keyVariable = key?.variable ?? variableOf(account.provider, 'API_KEY');
  // The provider's words are left out: they often quote a part of the key.
  if (status === 401 || (status < 500 && WRONG_KEY.test(said))) {
    const what = key ? `refused the key (${status}). Change` : `wants a key (${status}). Set`;
    return new Fault('key', `${slug} ${what} ${keyVariable}.`);
  }
  if (status === 402 || NO_CREDIT.test(said))
    return new Fault(
      'credit',
      `${slug} has no credit left for the key (${status}). Add some, or change ${keyVariable}.`,
    );
  const answered = `${slug} answered ${status}: ${cause}`;
  const waitMs = retryAfterMs(rejection);
  if (status === 429) return new Fault('rate', `${slug} is limiting requests (429): ${cause}`, { waitMs });
  if (status === 413 || OVERFLOW.test(said)) return tooLong(candidate, cause, statedWindow(said));
  if (NO_TOOLS.test(said)) return new Fault('tools', answered);
  if (status >= 500 || status === 408 || status === 409) return new Fault('passing', answered, { waitMs });
  if (status < 400) return new Fault('final', `${slug} has moved (${status}). Change ${account.base.variable}.`);
  if (status === 404 || status === 410 || NO_MODEL.test(said)) {
    const pull = slug === 'ollama' ? `, or run: ollama pull ${model.value}` : '.';
    const address = account.ownBase && !/model/i.test(said) ? ` or ${account.base.variable}` : '';
    return new Fault(
      'model',
      `${slug} has no model ${model.value} (${status}). Change ${model.variable}${address}${pull}`,
    );
  }
  if (status === 403) return new Fault('key', `${answered}. Check ${keyVariable}.`);
  return new Fault(OWN_REASONING.test(said) ? 'reasoning' : 'final', answered);
}

function statedWindow(said: string): number | undefined {
  return Number(STATED_WINDOW.exec(said)?.[1]) || undefined;
}

export function faultOf(
  error: unknown,
  candidate: Candidate,
  key: Setting | undefined,
  secrets: readonly string[],
): Fault {
  if (error instanceof Fault) return error;
  if (error instanceof Refusal) return new Fault('final', explainInFull(error));
  const hidden = key && key.value.length > 3 ? [...secrets, key.value] : secrets;
  const brief = (text = 'no cause given'): string =>
    firstChars(oneLine(masked(text, hidden)), CAUSE_CHARS).replace(/\.$/, '');
  const chain = chainOf(error);
  const lost = chain.find((link) => link instanceof Unreachable);
  if (lost) return unreachable(candidate, lost, brief);
  if (error instanceof Rejection) return rejected(candidate, error, key, brief(causeIn(error.body)));
  // A line that a library could not make sense of is in its error's `value`.
  const said = causeIn((error as { value?: unknown } | undefined)?.value) ?? causeIn(chain.at(-1)) ?? '';
  if (OVERFLOW.test(said)) return tooLong(candidate, brief(said), statedWindow(said));
  return new Fault('passing', `${candidate.account.provider.slug} broke off its answer: ${brief(said || undefined)}`);
}
