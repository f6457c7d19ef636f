import type { Context } from '../src/base/context.ts';
import { keepHeapSmall } from '../src/base/processes/small-heap.ts';
import { PARTS } from '../src/dashboard/parts.ts';
import { type DashboardOptions, Store } from '../src/dashboard/store/store.ts';
import { asciiOnly } from '../src/dashboard/text/ascii.ts';
import { Dashboard } from './dashboard.tsx';
import { runFullScreen } from './terminal/run-full-screen.tsx';

/** Resolves when the user has quit and all pending operations have finished. */
export async function openDashboard(context: Context, options: DashboardOptions): Promise<void> {
  keepHeapSmall();
  const store = new Store(context, options, PARTS);
  try {
    await runFullScreen(<Dashboard store={store} />, (frame) => (store.isAscii ? asciiOnly(frame) : frame));
  } finally {
    await store.close();
  }
}
