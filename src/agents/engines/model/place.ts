import type { Callee } from '../../usage/prices.ts';
import { type Account, isLoopback } from './account.ts';
import type { Candidate } from './choose-model.ts';

const OWN_NETWORK =
  /^((10\.\d+|192\.168|172\.(1[6-9]|2\d|3[01]))\.\d+\.\d+|\[f[cd].*|[^.:]+|.*\.(local|lan|internal|home\.arpa))$/;
/** These cannot be self-hosted, so a local server that takes a key for one is a gateway to a paid provider. */
const CLOSED_MODEL = /(^|\/)(gpt-\d|o\d|claude-|gemini-|grok-)/;
const OLLAMA_CLOUD_MODEL = /[:-]cloud$/;

/** True also for Ollama set up as an OpenAI server, since over that protocol it silently truncates long prompts. */
export function speaksOllama({ provider, base }: Account): boolean {
  return provider.slug === 'ollama' || (provider.slug === 'openai' && base.value.endsWith(':11434/v1'));
}

/** Whether the model runs on the user's own hardware, where it costs nothing and may be very slow. */
export function isLocal({ account, model }: Candidate): boolean {
  const { provider, base, keys } = account;
  const url = new URL(base.value);
  if (speaksOllama(account)) return !OLLAMA_CLOUD_MODEL.test(model.value) && url.hostname !== 'ollama.com';
  if (keys.length > 0 && CLOSED_MODEL.test(model.value)) return false;
  if (provider.local) return provider.slug !== 'vllm-cloud';
  return provider.slug === 'openai' && (isLoopback(url) || OWN_NETWORK.test(url.hostname));
}

export function calleeOf(candidate: Candidate): Callee {
  return { provider: candidate.account.provider.slug, model: candidate.model.value, local: isLocal(candidate) };
}

/** Claude caches only what is marked, and signs its thinking together with all that came before it. */
export function isClaude(label: string): boolean {
  return /^anthropic\/|\/claude-/.test(label);
}
