import type { Agent } from '../../agents/agent.ts';
import { chatStanding } from '../../agents/chat-standing.ts';
import type { Context } from '../../base/context.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { Chat } from '../chat.ts';
import { allCurrentTurns } from '../history/current-turns.ts';
import { historyPath } from '../history/history-file.ts';
import type { WholeSession } from '../history/reconcile.ts';
import { readSession } from '../read-session.ts';
import { isIdle, type Session } from '../session.ts';
import { isPrivateIn, type StoredTurn } from '../turn.ts';

const DEFAULT_BUDGET = 16_000;
export const SMALLEST_BUDGET = 200;
/** A chat this short fits any model, and looking a window up costs time. */
const ALWAYS_FITS = 1000;

/** What a prompt may draw on. */
export interface Memory {
  session: Session;
  /** Since the last reset, oldest first. */
  turns: StoredTurn[];
  isGuestChat: boolean;
}

/**
 * The one place that decides which turns a prompt may hold. Only the person's own requests see private ones. A caller
 * that has just written the chat passes its `session`.
 */
export function readMemory(
  context: Context,
  chat: Chat,
  seesPrivate: boolean,
  session: WholeSession = readSession(context, chat),
): Memory {
  const history = { ...session.history, path: historyPath(context.settings.paths.sessions, chat) };
  const isGuestChat = chatStanding(context.settings, chat) === 'guest';
  if (isIdle(session, context.settings.sessions.idleMinutes, context.now())) {
    return { session: { ...session, summary: undefined }, turns: [], isGuestChat };
  }
  const mayBeTold = (turn: StoredTurn): boolean => !turn.withheld && (seesPrivate || !isPrivateIn(turn, isGuestChat));
  return { session, turns: allCurrentTurns(history).filter(mayBeTold), isGuestChat };
}

export function budgetSetting({ variables }: Settings): number {
  return variables.whole('MESSAGE_SESSION_CONTEXT_TOKENS', DEFAULT_BUDGET, SMALLEST_BUDGET);
}

/** In tokens, and never over half of the model's window. `needed` is what the whole chat would take. */
export async function budgetFor({ settings }: Context, agent: Agent, needed: number): Promise<number> {
  const budget = budgetSetting(settings);
  if (needed <= ALWAYS_FITS || agent.engine.kind !== 'model') return budget;
  const { agentWindow } = await import('../../agents/agent-window.ts');
  // If the model cannot be reached, the engine will say why.
  const window = await agentWindow(settings, agent).catch(() => undefined);
  return window ? Math.min(budget, Math.floor(window / 2)) : budget;
}
