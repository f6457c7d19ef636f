import { spent } from '../../agents/usage/budget.ts';
import { usageFolder } from '../../agents/usage/ledger.ts';
import { dollars } from '../../agents/usage/money.ts';
import { ALL_TIME, Tally } from '../../agents/usage/tally.ts';
import type { LiveAttempt } from './live-attempt.ts';
import { standStill } from './wait-for-person.ts';

/** Gives the function that holds a run for as long as it has spent its budget. */
export function budgetKeeper(live: LiveAttempt): () => Promise<void> {
  const { context } = live;
  let tally: Tally | undefined;
  return async () => {
    for (let { budget } = live.run; budget !== undefined; { budget } = live.run) {
      tally ??= new Tally(usageFolder(context.settings.paths), ALL_TIME, 'run');
      tally.catchUp();
      const used = spent(tally.sums.get(live.run.id));
      if (used < budget) return;
      live.note({
        type: 'note',
        text: `It has spent about ${dollars(used)} of ${dollars(budget)}, and waits for more.`,
      });
      const raised = await standStill(live, { on: 'budget', since: context.now(), spent: used }, (run) =>
        (run.budget ?? 0) > used ? run.budget : undefined,
      );
      live.note({ type: 'note', text: `Its budget is now ${dollars(raised)}.` });
    }
  };
}
