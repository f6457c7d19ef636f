import { isBoxed } from '../state.ts';
import type { Store } from '../store/store.ts';

/** Shows news in the footer, and rings. `notification` must hold no untrusted text, which could inject escapes. */
export function alertPerson(store: Store, notice: string, notification: string): void {
  if (!isBoxed(store.ui.notice)) store.tell(notice, 'info');
  if (store.saved.preferences.notify) store.screen.writeRaw(`\x07\x1b]9;Arka: ${notification}\x1b\\`);
}
