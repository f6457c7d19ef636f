import { spent } from '../../agents/usage/budget.ts';
import { usageFolder } from '../../agents/usage/ledger.ts';
import { dollars } from '../../agents/usage/money.ts';
import { ALL_TIME, Tally } from '../../agents/usage/tally.ts';
import type { LiveAttempt } from './live-attempt.ts';
import { waitForPerson } from './wait-for-person.ts';

/** Returns a check that blocks for as long as the run has spent its budget. */
export function budgetKeeper(live: LiveAttempt): () => Promise<void> {
  const { context } = live;
  let tally: Tally | undefined;
  return async () => {
    while (live.run.budget !== undefined) {
      const { budget } = live.run;
      tally ??= new Tally(usageFolder(context.settings.paths), ALL_TIME, 'run');
      tally.catchUp();
      const used = spent(tally.sums.get(live.run.id));
      if (used < budget) return;
      live.note({
        type: 'note',
        text: `It has spent about ${dollars(used)} of ${dollars(budget)}, and waits for more.`,
      });
      const raised = await waitForPerson(live, { on: 'budget', since: context.now(), spent: used }, (run) =>
        (run.budget ?? 0) > used ? run.budget : undefined,
      );
      live.note({ type: 'note', text: `Its budget is now ${dollars(raised)}.` });
    }
  };
}
