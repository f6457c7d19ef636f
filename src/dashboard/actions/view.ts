import { SORT_ORDERS, THEME_NAMES } from '../../app/preferences/schema.ts';
import { Refusal } from '../../base/refusal.ts';
import { charCount, plural } from '../../base/text.ts';
import { readResult, readSubagent } from '../../runs/read-subagent.ts';
import { isActive } from '../../runs/run.ts';
import { copyToClipboard } from '../hand-off.ts';
import { turnKeys } from '../pages/transcript.ts';
import { selectedRun } from '../situation.ts';
import type { Store } from '../store/store.ts';
import type { Handlers } from './dialogs.ts';

/** Terminals drop a clipboard sequence that is much longer. */
const TERMINAL_CLIPBOARD_BYTES = 750_000;

function after<T>(options: readonly T[], current: T): T {
  return options[(options.indexOf(current) + 1) % options.length] as T;
}

function textToCopy(store: Store): string | undefined {
  const { scene, context, ui } = store;
  const turns = scene.sources.session?.turns;
  if (turns) return turns.at(ui.marked === undefined ? -1 : turnKeys(turns).indexOf(ui.marked))?.text;
  if (ui.pane === 'webhook') return scene.lists.webhook.selected?.text;
  const run = scene.sources.log && selectedRun(scene);
  if (run && isActive(run)) throw new Refusal('conflict', 'This sub-agent has no result yet.');
  return run && readResult(context, readSubagent(context, run.id));
}

/** Both ways at once: the terminal's works over ssh, and the system's in terminals that have none. */
async function copy(store: Store): Promise<string> {
  const text = textToCopy(store);
  if (!text) throw new Refusal('not_found', 'There is nothing here to copy.');
  const bytes = Buffer.from(text);
  const fits = bytes.length <= TERMINAL_CLIPBOARD_BYTES;
  if (fits) store.screen.writeRaw(`\x1b]52;c;${bytes.toString('base64')}\x1b\\`);
  const bySystem = await copyToClipboard(text);
  if (!fits && !bySystem)
    throw new Refusal('too_large', 'That is too long for the terminal to copy.', '`subagent resume ID` prints it.');
  return `Copied ${plural(charCount(text), 'character')}${bySystem ? '' : ' through the terminal'}`;
}

export const VIEW_ACTIONS = {
  copy: (store): void => store.perform(() => copy(store)),
  zoom: (store): void => store.update({ zoom: !store.ui.zoom }),
  sort: (store): void => {
    const sort = after(SORT_ORDERS, store.remembered.preferences.sort);
    store.prefer({ sort }, `Chats are sorted by ${sort === 'recent' ? 'activity' : sort}`);
  },
  theme: (store): void => {
    const theme = after(THEME_NAMES, store.remembered.preferences.theme);
    store.prefer(
      { theme },
      `Theme: ${theme}${store.context.settings.env.NO_COLOR ? ' (NO_COLOR is set, and wins)' : ''}`,
    );
  },
  notify: (store): void => {
    const notify = !store.remembered.preferences.notify;
    store.prefer({ notify }, `Bell and notifications ${notify ? 'on' : 'off'}`);
  },
  quit: (store): void => store.screen.quit(),
} satisfies Handlers;
