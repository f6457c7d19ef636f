// Statuses alone mislead: no credit comes as 400, 402, 403, 412, 429 or 500. test/agents/provider-errors.txt has the
// real error behind each of these patterns, and its source.

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

const WRONG_KEY = /API_KEY_INVALID|(invalid|incorrect) api.key/i;
const NO_CREDIT = anyOf(
  /insufficient.(quota|balance)|credit balance|have any credits|credits are depleted/,
  /spending limit|API usage limits|exceeded_current_quota|budget_exceeded/,
);
/** More than the account may send in a minute, so no wait would help. */
const OVER_RATE = /request too large/i;
const OVERFLOW = anyOf(
  /context.(length|window|size|limit)|maximum (context|(prompt|model|allowed input) length|number of tokens)/,
  /prompt (is )?too long|exceeds max length|model token limit|too many tokens|reduce the length/,
  />= n_ctx|tokens \+ `max_new_tokens`|max_tokens must be at least 1, got -/,
);
const NO_TOOLS = anyOf(
  /(not support|found that support|unsupported param:) (tool|function)|(tools|call|calling) is not (supported|enabled)/,
  /enable-auto-tool-choice|tools param requires/,
);
const NO_MODEL = anyOf(
  /(invalid|unknown|not a valid|non-serverless) model/,
  /model.{0,120}(not found|not exist|decommissioned|not supported by any provider)/,
);
const OWN_REASONING = /reasoning.{0,80}(unsupported|not permitted)|invalid .signature/i;
const STATED_WINDOW = anyOf(
  /(?:n_ctx"?:? ?\(?|(?:context|prompt|model|allowed input) length (?:(?:is|of) (?:only )?|\())(\d{3,})/,
  /(?:tokens allowed \(|token limit: |tokens > |TPM\): Limit |model with |cannot exceed |must be <= )(\d{3,})/,
);

export type Meaning = 'key' | 'credit' | 'rate' | 'model' | 'tools' | 'reasoning' | 'long' | 'passing' | 'final';

/** `status` is 0 when there is none. Only `cause` and the body's codes count: the rest may quote the conversation. */
export function meaningOf(status: number, cause: string, body: string): Meaning {
  const said = [cause, ...(body.match(/"(code|type|reason)":\s*"\w+"/g) ?? [])].join('\n');
  if (status === 401 || (status < 500 && WRONG_KEY.test(said))) return 'key';
  if (status === 402 || NO_CREDIT.test(said)) return 'credit';
  if (status === 413 || OVER_RATE.test(said)) return 'long';
  if (status === 429 || (!status && /rate.limit/i.test(said))) return 'rate';
  if (OVERFLOW.test(said)) return 'long';
  if (NO_TOOLS.test(said)) return 'tools';
  // Groq checks a model's tool call itself, and the next try may pass.
  if (status >= 500 || status === 408 || status === 409 || said.includes('tool_use_failed')) return 'passing';
  if (status === 404 || status === 410 || NO_MODEL.test(said)) return 'model';
  if (status === 403) return /flagged/.test(said) ? 'final' : 'key';
  if (OWN_REASONING.test(said)) return 'reasoning';
  return status ? 'final' : 'passing';
}

/** How many tokens a "too long" says that a request may have. */
export function statedWindow(body: string): number | undefined {
  return Number(STATED_WINDOW.exec(body)?.slice(1).join('')) || undefined;
}

export function statedWaitMs(headers: Record<string, unknown>, body: string): number | undefined {
  const after = String(headers['retry-after'] ?? '');
  const [, count, unit] = /(?:try again in |retry in |"retryDelay":\s*")([\d.]+)(m?s)/.exec(body) ?? [];
  const waits = [
    Number(headers['retry-after-ms']),
    after ? Number(after) * 1000 : Number.NaN,
    Date.parse(after) - Date.now(),
    Number(count) * (unit === 's' ? 1000 : 1),
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
