import type { Context } from '../src/base/context.ts';
import { keepHeapSmall } from '../src/base/processes/small-heap.ts';
import { PARTS } from '../src/dashboard/parts.ts';
import { type DashboardOptions, Store } from '../src/dashboard/store/store.ts';
import { asciiOnly } from '../src/dashboard/text/ascii.ts';
import { Dashboard } from './dashboard.tsx';
import { runFullScreen } from './terminal/run-full-screen.tsx';

/** Resolves when the person has quit and what they asked for has been handed off. */
export async function openDashboard(context: Context, options: DashboardOptions): Promise<void> {
  keepHeapSmall();
  const store = new Store(context, options, PARTS);
  try {
    await runFullScreen(<Dashboard store={store} />, {
      translate: (frame): string => (store.isAscii ? asciiOnly(frame) : frame),
    });
  } finally {
    await store.close();
  }
}
