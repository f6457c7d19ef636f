import { execFile } from 'node:child_process';
import type { Context } from '../../base/context.ts';
import { Refusal } from '../../base/refusal.ts';
import { charCount, plural } from '../../base/text.ts';
import type { Store } from '../store/store.ts';

/** Terminals drop an OSC 52 clipboard sequence that is much longer. */
const TERMINAL_CLIPBOARD_BYTES = 750_000;
const TMUX_TIMEOUT_MS = 3000;

/**
 * By default tmux ignores a program's OSC 52, but sends its own for `load-buffer -w`. Resolves to whether it worked.
 */
function copyToTmux({ settings }: Context, text: string): Promise<boolean> {
  return new Promise((resolve) => {
    const options = { env: settings.processEnv, timeout: TMUX_TIMEOUT_MS };
    const { stdin } = execFile('tmux', ['load-buffer', '-w', '-'], options, (error) => resolve(!error));
    stdin?.on('error', () => resolve(false)).end(text);
  });
}

/** Says whether this machine has a clipboard tool that took the text. */
async function copyToClipboard(text: string): Promise<boolean> {
  const { writeText } = await import('tinyclip');
  return writeText(text).then(
    () => true,
    () => false,
  );
}

/** Tries every method at once: OSC 52 works over ssh, and the system's clipboard in terminals that lack OSC 52. */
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
