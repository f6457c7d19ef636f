import { onTestFinished } from 'vitest';
import type { Home } from '../helpers/home.ts';
import { type Script, startProvider } from '../helpers/provider.ts';
import { serve, webhookHome } from '../webhook/server.ts';

/** What waits in the outbox, oldest first. */
export const queued = async (home: Home) => (await home.json('webhook', 'outbox')).messages.map(({ text }) => text);

/** A reminder may start the scheduler, which would outlive the test. */
export const stopSchedulerAfter = (home: Home) =>
  onTestFinished(async () => void (await home.run(['routines', 'stop'])));

/** A webhook with the owner chat telegram:100, answered by a scripted model. */
export async function ownerSetup(script: Script, env: Record<string, string> = {}) {
  const provider = await startProvider(script);
  onTestFinished(provider.close);
  const engines = { AGENT_COMMAND: '', WEBHOOK_COMMAND: '' };
  const home = webhookHome({ ...engines, ...provider.env, OWNER_CHATS: 'telegram:100,telegram:101', ...env });
  const server = await serve(home);
  const say = async (text: string, more = {}) =>
    (await server.post({ source: 'telegram', chat_id: '100', text, ...more })).body.output as string;
  return { home, provider, server, say };
}

export const runIdIn = (reply: string) => /sub-agent ([0-9a-f]{10})/.exec(reply)[1];
