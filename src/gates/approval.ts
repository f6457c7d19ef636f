import { Refusal } from '../base/refusal.ts';
import { masked } from '../base/secrets.ts';

/** `write`, `shell`, `shell:PREFIX`, `mcp:SERVER` or `mcp:SERVER/TOOL`. Text from outside goes through `parseGrants`. */
export type Grant = string;

/** What the person is asked to agree to. */
export interface ApprovalRequest {
  /** `write`, `shell` or `mcp:SERVER/TOOL`. */
  grant: Grant;
  /** Completes "It wants to …". */
  summary: string;
  /** The command, a diff, or a call's arguments. */
  detail: string;
  /** Where it would happen. */
  folder: string;
  /** What the answer "always" grants. Without it, that answer counts once. */
  always?: Grant;
}

/** The person's answer. A reason goes to the model. */
export type Decision = { approved: true; always?: boolean } | { approved: false; reason?: string };

/** What may be done without asking, and who is asked about the rest. */
export interface Authority {
  allow: readonly Grant[];
  /** Absent when there is nobody to ask. */
  approve?(request: ApprovalRequest): Promise<Decision>;
}

/** A `shell:` grant runs to the next comma outside quotes. Other grants also end at a space. */
const GRANT_TEXT = /shell:(?:'[^']*'|"[^"]*"|[^,])*|[^\s,]+/gi;

function parseGrant(text: string): Grant {
  const [, word = '', rest] = /^([^:]*)(?::(.*))?$/s.exec(text) ?? [];
  const kind = word.toLowerCase();
  // Claude Code's settings end a prefix with a star, as in `npm test:*`.
  const target = rest?.trim().replace(/[ :/]\*$/, '');
  if (target === undefined && (kind === 'write' || kind === 'shell')) return kind;
  if (target && target !== '*' && (kind === 'shell' || kind === 'mcp')) return `${kind}:${target}`;
  const hint =
    'The grants are write, shell, "shell:COMMAND", mcp:SERVER and mcp:SERVER/TOOL, with commas between them.';
  throw new Refusal('usage', `"${text}" is not a grant`, hint);
}

/** The grants in a text such as `write,shell:npm test`, or in a list of such texts. */
export function parseGrants(texts: string | readonly string[]): Grant[] {
  return [...new Set([texts].flat().flatMap((text) => (text.match(GRANT_TEXT) ?? []).map(parseGrant)))];
}

/** A grant cannot be stored with a key masked, as that would change what it covers. */
export function refuseSecretGrants(grants: readonly Grant[], secrets: readonly string[]): void {
  const grant = grants.find((each) => masked(each, secrets) !== each);
  if (grant === undefined) return;
  const hint = 'End the prefix before the key, or put the command in a script.';
  throw new Refusal('invalid', `the grant "${masked(grant, secrets)}" holds a key or token`, hint);
}

/** What a grant covers, in words that complete "allow …". */
export function describeGrant(grant: Grant): string {
  if (grant === 'write') return 'all changes to files';
  if (grant === 'shell') return 'all commands';
  const target = grant.slice(grant.indexOf(':') + 1);
  if (grant.startsWith('shell:')) return `commands that start with \`${target}\``;
  return target.includes('/') ? `the tool ${target}` : `all tools of ${target}`;
}
