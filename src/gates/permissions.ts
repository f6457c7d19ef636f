import { Refusal } from '../base/refusal.ts';
import type { Settings } from '../base/settings/settings.ts';
import { objectionTo } from './action-gate.ts';
import type { ApprovalRequest, Authority, Grant } from './approval.ts';
import { prefixCovers, prefixOf } from './command-prefix.ts';

const BEFORE_REASON = 'The person said no: ';

/** Something that an agent is about to do. */
export interface Intent extends Omit<ApprovalRequest, 'always'> {
  /** The command line, when there is one. The action gate judges it, and prefixes are matched against it. */
  command?: string;
  /** It cannot affect anything outside an isolated copy, so it needs no approval. */
  confined?: boolean;
}

/** Whether `grant` allows at least part of `needed`. For example, `shell:npm test` opens `shell`. */
export function opens(grant: Grant, needed: Grant): boolean {
  return covers(grant, { grant: needed }) || (needed === 'shell' && grant.startsWith('shell:'));
}

function covers(grant: Grant, { grant: needed, command }: Pick<Intent, 'grant' | 'command'>): boolean {
  if (grant === needed || (grant.startsWith('mcp:') && needed.startsWith(`${grant}/`))) return true;
  if (needed !== 'shell' || command === undefined || !grant.startsWith('shell:')) return false;
  return prefixCovers(grant.slice('shell:'.length), command);
}

function alwaysFor({ grant, command }: Intent): Grant | undefined {
  if (grant !== 'shell') return grant;
  const prefix = command && prefixOf(command);
  return prefix ? `shell:${prefix}` : undefined;
}

/** Decides whether an intent is blocked, granted or needs approval. One instance lasts for one attempt or answer. */
export class Permissions {
  readonly #allow: Grant[];

  constructor(
    private readonly security: Settings['security'],
    private readonly authority: Authority,
  ) {
    this.#allow = [...authority.allow];
  }

  /** Undefined when it may go ahead. Otherwise why not, in words for the model. */
  async refusalOf(intent: Intent): Promise<Refusal | undefined> {
    const { grant, detail, folder, command } = intent;
    const gate = command ? objectionTo(this.security, command) : undefined;
    if (gate?.verdict === 'block') {
      return new Refusal('blocked', `blocked: ${gate.label}`, `SECURITY_ACTIONS forbids this (rule ${gate.rule}).`);
    }
    if (intent.confined || this.#allow.some((each) => covers(each, intent))) return undefined;
    if (!this.authority.approve) {
      const granted = this.#allow.join(', ') || 'nothing';
      return new Refusal('blocked', 'not granted', `Nobody is there to ask, and what is granted is: ${granted}.`);
    }

    const summary = gate?.verdict === 'confirm' ? `${intent.summary} that ${gate.label}` : intent.summary;
    const always = alwaysFor(intent);
    const decision = await this.authority.approve({ grant, summary, detail, folder, always });
    if (decision.approved) {
      if (decision.always && always) this.#allow.push(always);
      return undefined;
    }
    const hint = decision.reason
      ? BEFORE_REASON + decision.reason
      : 'The person said no. Do not try to reach it another way.';
    return new Refusal('blocked', 'denied', hint);
  }
}

/** Whether the person gave a reason when they denied it. */
export function hasPersonsReason({ hint }: Refusal): boolean {
  return hint?.startsWith(BEFORE_REASON) === true;
}
