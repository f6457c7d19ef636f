import { explainInFull, Refusal } from '../../../../base/refusal.ts';
import { masked } from '../../../../base/secrets.ts';
import { firstChars, oneLine } from '../../../../base/text.ts';
import { hostOf, type Setting } from '../account.ts';
import { type Candidate, labelOf } from '../choose-model.ts';
import { variableOf } from '../providers.ts';
import { causeIn } from './error-body.ts';
import { type Meaning, meaningOf, statedWaitMs, statedWindow } from './error-meaning.ts';
import { Rejection } from './exchange.ts';
import { Unreachable } from './http.ts';

const CAUSE_CHARS = 240;
const READ_CHARS = 4000;

/** Makes a provider's words one short line, with no key in it. */
type Brief = (text?: string) => string;

/** Why a call to a model failed, in one line. The kind decides what is tried next. */
export class Fault extends Error {
  constructor(
    readonly kind: Meaning | 'idle' | 'down',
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

/** The error and its causes. A stream's own errors are plain values. */
function chainOf(error: unknown): unknown[] {
  return error instanceof Error && error.cause !== undefined ? [error, ...chainOf(error.cause)] : [error];
}

function unreachable({ account }: Candidate, error: Unreachable, brief: Brief): Fault {
  const { slug, local } = account.provider;
  const last = chainOf(error).at(-1) as NodeJS.ErrnoException;
  const code = /^(?!UND_ERR)[A-Z_]+$/.test(String(last?.code)) ? String(last.code) : brief(last?.message);
  const suspects = ['the network', error.proxy ?? [], account.ownBase ? account.base.variable : []].flat();
  const wayOut =
    local && !error.proxy ? `Start it, or change ${account.base.variable}.` : `Check ${suspects.join(' and ')}.`;
  const kind = /ECONNREFUSED|ENOTFOUND|CERT|Proxy .*\(4/.test(code) ? 'down' : 'passing';
  return new Fault(kind, `cannot reach ${slug} at ${hostOf(account)} (${code}). ${wayOut}`);
}

/** An error that came after a 200. Each library hands it on in its own way, and some servers put a status in it. */
function inStream(error: unknown): Pick<Rejection, 'status' | 'headers' | 'body'> {
  const { responseBody, value } = (error ?? {}) as { responseBody?: string; value?: unknown };
  const said = responseBody ?? value ?? chainOf(error).at(-1) ?? '';
  const body = said instanceof Error ? said.message : typeof said === 'string' ? said : JSON.stringify(said);
  return { status: Number(/"code":\s*"?([45]\d\d)\b/.exec(body)?.[1] ?? 0), headers: {}, body };
}

function rejected(candidate: Candidate, error: unknown, key: Setting | undefined, brief: Brief): Fault {
  const { account, model } = candidate;
  const { slug } = account.provider;
  const { status, headers, body } = error instanceof Rejection ? error : inStream(error);
  if (status >= 300 && status < 400)
    return new Fault('final', `${slug} has moved (${status}). Change ${account.base.variable}.`);
  const said = causeIn(body);
  const kind = meaningOf(status, said?.slice(0, READ_CHARS) ?? '', body);
  const [cause, code] = [brief(said), status ? ` (${status})` : ''];
  const answered = `${slug} ${status ? `answered ${status}` : 'broke off its answer'}: ${cause}`;
  const keyVariable = key?.variable ?? variableOf(account.provider, 'API_KEY');
  const waitMs = statedWaitMs(headers, body);
  switch (kind) {
    case 'key':
      if (status === 403 && meaningOf(0, cause, body) !== 'key')
        return new Fault(kind, `${answered}. Check ${keyVariable}.`);
      // The provider's words are left out: they often quote a part of the key.
      return new Fault(
        kind,
        `${slug} ${key ? `refused the key${code}. Change` : `wants a key${code}. Set`} ${keyVariable}.`,
      );
    case 'credit':
      return new Fault(
        kind,
        `${slug} has no credit left for the key${code}. Add some, raise its spending limit, or change ${keyVariable}.`,
      );
    case 'rate':
      return new Fault(kind, `${slug} is limiting requests${code}: ${cause}`, { waitMs });
    case 'long':
      return tooLong(candidate, cause, statedWindow(body));
    case 'model': {
      const pull = slug === 'ollama' ? `, or run: ollama pull ${model.value}` : '.';
      const address = account.ownBase && !/model/i.test(body) ? ` or ${account.base.variable}` : '';
      return new Fault(kind, `${slug} has no model ${model.value}${code}. Change ${model.variable}${address}${pull}`);
    }
    default:
      return new Fault(kind, answered, { waitMs });
  }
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
  const lost = chainOf(error).find((link) => link instanceof Unreachable);
  return lost ? unreachable(candidate, lost, brief) : rejected(candidate, error, key, brief);
}
