import { THEME_NAMES } from '../../app/preferences/schema.ts';
import type { Store } from '../store/store.ts';

export function nextOf<T>(options: readonly T[], current: T): T {
  return options[(options.indexOf(current) + 1) % options.length] as T;
}

export function nextTheme(store: Store): void {
  const theme = nextOf(THEME_NAMES, store.saved.preferences.theme);
  const note = store.context.settings.env.NO_COLOR ? ' (NO_COLOR is set, and wins)' : '';
  store.prefer({ theme }, `Theme: ${theme}${note}`);
}

export function toggleMouse(store: Store): void {
  const mouse = !store.saved.preferences.mouse;
  store.prefer({ mouse }, mouse ? 'Mouse on' : 'Mouse off: the terminal selects text');
}

export function toggleNotify(store: Store): void {
  const notify = !store.saved.preferences.notify;
  store.prefer({ notify }, `Bell and notifications ${notify ? 'on' : 'off'}`);
}
