import { Refusal } from '../../base/refusal.ts';
import { charCount, plural } from '../../base/text.ts';
import type { Store } from '../store/store.ts';
import { copyToClipboard, copyToTmux } from './hand-off.ts';

/** Terminals drop a clipboard sequence that is much longer. */
const TERMINAL_CLIPBOARD_BYTES = 750_000;

/** Every way at once: the terminal's works over ssh, and the system's in terminals that have none. */
export async function copy(store: Store): Promise<string> {
  const text = store.pane.textToCopy?.(store);
  if (!text) throw new Refusal('not_found', 'There is nothing here to copy.');
  const { TMUX, STY } = store.context.settings.env;
  const bytes = Buffer.from(text);
  const fits = bytes.length <= TERMINAL_CLIPBOARD_BYTES;
  if (fits) store.screen.writeRaw(`\x1b]52;c;${bytes.toString('base64')}\x1b\\`);
  const [bySystem, byTmux] = await Promise.all([copyToClipboard(text), TMUX && copyToTmux(store.context, text)]);
  const amount = plural(charCount(text), 'character');
  if (bySystem || byTmux) return `Copied ${amount}${bySystem ? '' : ' to tmux'}`;
  // A terminal does not say whether it took the text.
  if (fits && !TMUX && !STY) return `Asked the terminal to copy ${amount}`;
  const cause = fits ? `${TMUX ? 'tmux' : 'screen'} did not take it` : 'it is too long for the terminal';
  throw new Refusal('disabled', `Could not copy: ${cause}.`, 'A clipboard tool such as xclip or wl-copy would do it.');
}
