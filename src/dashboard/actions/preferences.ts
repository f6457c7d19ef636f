import { THEME_NAMES } from '../../app/preferences/schema.ts';
import type { Store } from '../store/store.ts';

export function after<T>(options: readonly T[], current: T): T {
  return options[(options.indexOf(current) + 1) % options.length] as T;
}

export function nextTheme(store: Store): void {
  const theme = after(THEME_NAMES, store.remembered.preferences.theme);
  store.prefer(
    { theme },
    `Theme: ${theme}${store.context.settings.env.NO_COLOR ? ' (NO_COLOR is set, and wins)' : ''}`,
  );
}

export function toggleMouse(store: Store): void {
  const mouse = !store.remembered.preferences.mouse;
  store.prefer({ mouse }, mouse ? 'Mouse on' : 'Mouse off: the terminal selects text');
}

export function toggleNotify(store: Store): void {
  const notify = !store.remembered.preferences.notify;
  store.prefer({ notify }, `Bell and notifications ${notify ? 'on' : 'off'}`);
}
