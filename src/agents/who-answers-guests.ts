import { explainInFull } from '../base/refusal.ts';
import type { Settings } from '../base/settings/settings.ts';
import { readAgentFiles } from './files/agent-store.ts';
import { resolveAgent } from './resolve-agent.ts';

/** A sentence on who answers guests, or on what to set so that something does. */
export async function whoAnswersGuests(settings: Settings): Promise<{ ok: boolean; text: string }> {
  const files = await readAgentFiles(settings).catch(() => []);
  const named = files.filter(({ chats }) => chats.length > 0).map(({ name, chats }) => `${name} (${chats.join(', ')})`);
  const others = named.length > 0 ? ` Agents with chats of their own: ${named.join(', ')}.` : '';
  try {
    const { engine, label } = await resolveAgent(settings, { work: 'answer', asker: 'webhook' });
    const who = 'source' in engine ? `${engine.source}, in an empty folder` : `${label}, with no tools`;
    return { ok: true, text: `Guests are answered by ${who}.${others}` };
  } catch (error) {
    const whose = others ? "Other guests' messages" : "Guests' messages";
    return { ok: false, text: `${others} ${whose} are stored but not answered: ${explainInFull(error)}`.trim() };
  }
}
