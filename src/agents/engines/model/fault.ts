import { APICallError } from 'ai';
import { masked } from '../../../base/secrets.ts';
import { firstChars, oneLine } from '../../../base/text.ts';
import { hostOf, type Setting } from './account.ts';
import { type Candidate, labelOf } from './choose-model.ts';
import { TOO_LONG } from './context-window.ts';
import { variableOf } from './providers.ts';

const CAUSE_CHARS = 240;
const WRONG_KEY = /API_KEY_INVALID|api.key (not valid|expired)|(invalid|incorrect) api.key/i;
const NO_CREDIT = /insufficient.(quota|balance|credit)|credit balance/i;
const NO_TOOLS =
  /(not support|unsupported|no endpoints found that support)[^.]{0,30}(tool|function)|(tool|function)[^.]{0,40}not (supported|enabled)|enable-auto-tool-choice|tools param requires/i;
const NO_MODEL =
  /model_not_found|model_decommissioned|(invalid|unknown|not a valid) model|model.{0,120}(not found|not exist|decommissioned|deprecated|retired|no longer)/i;
const OVERFLOW = /context.(length|window|size)|prompt is too long|exceeds the maximum number of tokens/i;

/** Why a call to a model failed, in one line. The kind decides what is tried next. */
export class Fault extends Error {
  constructor(
    readonly kind: 'key' | 'credit' | 'rate' | 'model' | 'tools' | 'passing' | 'down' | 'final',
    message: string,
    /** How long the provider asked us to wait. */
    readonly waitMs?: number,
  ) {
    super(message);
  }
}

function retryAfterMs(headers: Record<string, string> = {}, body = ''): number | undefined {
  const after = headers['retry-after'] ?? /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1] ?? '';
  const waits = [
    Number(headers['retry-after-ms']),
    after ? Number(after) * 1000 : Number.NaN,
    Date.parse(after) - Date.now(),
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

/** The error and its causes. A stream's own errors are plain objects. */
function chainOf(error: unknown): { message?: unknown; code?: unknown }[] {
  if (typeof error !== 'object' || error === null) return error === undefined ? [] : [{ message: String(error) }];
  const { cause, error: inner } = error as { cause?: unknown; error?: unknown };
  return [error, ...chainOf(cause ?? inner)];
}

export function faultOf(
  error: unknown,
  candidate: Candidate,
  key: Setting | undefined,
  secrets: readonly string[],
): Fault {
  if (error instanceof Fault) return error;
  const { account, model } = candidate;
  const { slug, local } = account.provider;
  const call = APICallError.isInstance(error) ? error : undefined;
  const status = call?.statusCode;
  const chain = chainOf(error);
  const messages = chain.flatMap(({ message }) => (typeof message === 'string' && message ? [message] : []));
  const hidden = key && key.value.length > 3 ? [...secrets, key.value] : secrets;
  const brief = (text = 'no cause given'): string =>
    firstChars(oneLine(masked(text, hidden)), CAUSE_CHARS).replace(/\.$/, '');
  const cause = brief(messages[0]);
  const said = `${messages.join(' ')} ${call?.responseBody ?? ''}`.slice(0, 4000);
  const keyVariable = key?.variable ?? variableOf(account.provider, 'API_KEY');

  if (call && status === undefined) {
    const code = chain.findLast((link) => typeof link.code === 'string')?.code ?? brief(messages.at(-1));
    const wayOut = local
      ? `Start it, or change ${account.base.variable}.`
      : `Check the network${account.ownBase ? ` and ${account.base.variable}` : ''}.`;
    const kind = /ECONNREFUSED|ENOTFOUND|CERT|bad port/.test(String(code)) ? 'down' : 'passing';
    return new Fault(kind, `cannot reach ${slug} at ${hostOf(account)} (${code}). ${wayOut}`);
  }
  if (status === undefined || status < 300) {
    return new Fault('passing', `${slug} broke off its answer: ${brief(messages.at(call ? -1 : 0))}`);
  }
  // The provider's words are left out: they often quote a part of the key.
  if (status === 401 || (status < 500 && WRONG_KEY.test(said))) {
    const what = key ? `refused the key (${status}). Change` : `wants a key (${status}). Set`;
    return new Fault('key', `${slug} ${what} ${keyVariable}.`);
  }
  if (status === 402 || NO_CREDIT.test(said)) {
    return new Fault(
      'credit',
      `${slug} has no credit left for the key (${status}). Add some, or change ${keyVariable}.`,
    );
  }
  const answered = `${slug} answered ${status}: ${cause}`;
  const wait = retryAfterMs(call?.responseHeaders, call?.responseBody);
  if (status === 429) return new Fault('rate', `${slug} is limiting requests (429): ${cause}`, wait);
  if (NO_TOOLS.test(said)) return new Fault('tools', answered);
  if (status >= 500 || status === 408 || status === 409) return new Fault('passing', answered, wait);
  if (OVERFLOW.test(said)) return new Fault('final', `${TOO_LONG} ${labelOf(candidate)}: ${cause}`);
  if (status === 404 || status === 410 || NO_MODEL.test(said)) {
    const pull = slug === 'ollama' ? `, or run: ollama pull ${model.value}` : '.';
    const address = account.ownBase && !/model/i.test(said) ? ` or ${account.base.variable}` : '';
    return new Fault(
      'model',
      `${slug} has no model ${model.value} (${status}). Change ${model.variable}${address}${pull}`,
    );
  }
  return status === 403 ? new Fault('key', `${answered}. Check ${keyVariable}.`) : new Fault('final', answered);
}
