import { Refusal } from '../../base/refusal.ts';
import { charCount, plural } from '../../base/text.ts';
import type { Store } from '../store/store.ts';
import { copyToClipboard } from './hand-off.ts';

/** Terminals drop a clipboard sequence that is much longer. */
const TERMINAL_CLIPBOARD_BYTES = 750_000;

/** Both ways at once: the terminal's works over ssh, and the system's in terminals that have none. */
export async function copy(store: Store): Promise<string> {
  const text = store.pane.textToCopy?.(store);
  if (!text) throw new Refusal('not_found', 'There is nothing here to copy.');
  const bytes = Buffer.from(text);
  const fits = bytes.length <= TERMINAL_CLIPBOARD_BYTES;
  if (fits) store.screen.writeRaw(`\x1b]52;c;${bytes.toString('base64')}\x1b\\`);
  const bySystem = await copyToClipboard(text);
  if (!fits && !bySystem)
    throw new Refusal('too_large', 'That is too long for the terminal to copy.', '`subagent resume ID` prints it.');
  return `Copied ${plural(charCount(text), 'character')}${bySystem ? '' : ' through the terminal'}`;
}
