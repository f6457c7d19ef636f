import { Refusal } from '../../base/refusal.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { Agent } from '../agent.ts';
import { knownAgentNamed } from '../engines/acp/known-agents.ts';
import { dayOf, usageFolder } from './ledger.ts';
import { dollars, readDollars } from './money.ts';
import type { Callee } from './prices.ts';
import type { Sum } from './sums.ts';
import { Tally } from './tally.ts';

/** What counts against a budget: the known cost, plus a guess for each call whose tokens are unknown. */
export const spent = (sum: Sum | undefined): number => (sum ? sum.cost + sum.guess : 0);

export function dailyBudget({ variables }: Settings): number | undefined {
  const text = variables.text('DAILY_BUDGET');
  if (text === undefined) return undefined;
  return readDollars(text) ?? variables.bad('DAILY_BUDGET', 'an amount of US dollars, like 2.50', undefined);
}

async function calleesOf(settings: Settings, { engine, label, reason }: Agent): Promise<Callee[]> {
  if (engine.kind === 'acp') return knownAgentNamed(label)?.givesCost ? [] : [{ provider: label, model: engine.model }];
  if (engine.kind !== 'model') return [{ provider: engine.kind }];
  const [{ restoreChoice }, { calleeOf }] = await Promise.all([
    import('../engines/restore-choice.ts'),
    import('../engines/model/place.ts'),
  ]);
  return restoreChoice(settings, engine, reason).candidates.map(calleeOf);
}

/** Refuses if the agent's model, or any fallback, has no known price. `budget` names the budget in the message. */
export async function requirePrices(settings: Settings, agent: Agent, budget: string): Promise<void> {
  const { calleeLabel, costOf, isFree } = await import('./prices.ts');
  const isProgram = agent.engine.kind === 'command' || agent.engine.kind === 'fish';
  for (const callee of await calleesOf(settings, agent)) {
    if (isFree(settings, callee)) continue;
    if (!isProgram && (await costOf(settings, [callee], { input: 1, output: 1 })) !== undefined) continue;
    const name = calleeLabel(callee);
    const set = callee.model ? 'Set' : "Name its model with --model or in the agent's file, or set";
    const hint = isProgram
      ? `A program reports no tokens. If it is free, set MODEL_PRICES=${name}=0/0.`
      : `${set} MODEL_PRICES=${name}=IN/OUT, in dollars for a million tokens.`;
    throw new Refusal('blocked', `${budget} cannot be kept, as no price is known for ${name}`, hint);
  }
}

/** Kept between calls, so that a server reads only what the day's log has gained. */
let today: Tally | undefined;

/** Refuses unattended work once today's calls have cost DAILY_BUDGET. `fate`, such as `skipped`, starts the message. */
export async function requireDailyRoom(settings: Settings, agent: Agent, now: number, fate: string): Promise<void> {
  const budget = dailyBudget(settings);
  if (budget === undefined) return;
  const folder = usageFolder(settings.paths);
  const day = dayOf(now);
  if (today?.folder !== folder || today.period !== day) today = new Tally(folder, day, 'day');
  today.catchUp();
  const used = spent(today.sums.get(day));
  if (used < budget) return requirePrices(settings, agent, 'DAILY_BUDGET');
  const message = `${fate}: DAILY_BUDGET of ${dollars(budget)} is used up (${dollars(used)} today)`;
  throw new Refusal('blocked', message, 'Raise it, or wait for tomorrow.');
}
