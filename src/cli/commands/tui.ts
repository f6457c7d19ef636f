import { isatty } from 'node:tty';
import type { Command } from '../command.ts';
import { print } from '../output.ts';

export const tui: Command = {
  name: 'tui',
  summary: 'Open the live dashboard. Without a terminal, print one snapshot',
  options: {
    demo: { help: 'A tour in a throwaway folder, with a scripted engine' },
    'read-only': { help: 'Watch, and change nothing' },
    ascii: { help: 'Draw with ASCII characters only' },
  },
  examples: ['arka tui', 'arka tui --demo', 'arka tui | head -20'],
  async run(call): Promise<void> {
    const { launchers } = call;
    if (!isatty(0) || !isatty(1)) return print(await launchers.snapshot(call.context));
    await launchers.dashboard(call.context, {
      demo: call.has('demo'),
      readOnly: call.has('read-only'),
      ascii: call.has('ascii'),
    });
    // A stalled `ps`, or a request that the webhook will see through, must not hold the prompt back.
    process.exit();
  },
};
