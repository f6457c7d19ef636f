import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';

/**
 * Calls `listener` when the terminal closes, and lets the process outlive it. The listeners are never removed:
 * a closed terminal goes on signalling and failing writes while the program cleans up.
 */
export function onHangUp(listener: () => void): void {
  process.on('SIGHUP', listener);
  process.stdin.on('end', listener).on('error', listener);
  process.stdout.on('error', listener);

  // As it exits, Node resets the modes of each descriptor that is still open, and aborts if its terminal is gone.
  const descriptors = [0, 1, 2].filter(isatty);
  process.once('exit', () => {
    for (const descriptor of descriptors) if (!isatty(descriptor)) closeSync(descriptor);
  });
}
