import { dollars, parseBudget } from '../../../agents/usage/money.ts';
import { raiseBudget } from '../../../runs/raise-budget.ts';
import type { Run } from '../../../runs/run.ts';
import { openForm } from '../../actions/dialogs.ts';
import { lineField } from '../../input/form.ts';
import type { Store } from '../../store/store.ts';
import { shortId } from '../../text/format.ts';
import { changed } from './actions.ts';

export function giveMore(store: Store, run: Run): void {
  openForm(store, {
    name: 'budget',
    title: `More money for ${shortId(run.id)}`,
    verb: 'give it',
    fields: { amount: lineField('US dollars, such as 0.50') },
    submit: async ({ amount }) => {
      const { budget = 0 } = await raiseBudget(store.context, run.id, parseBudget(amount));
      return changed(store, run, `has a budget of ${dollars(budget)}`);
    },
  });
}
