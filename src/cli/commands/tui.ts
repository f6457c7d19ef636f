import type { Command } from '../command.ts';

export const tui: Command = {
  name: 'tui',
  summary: 'Open the live dashboard. Without a terminal, print one snapshot',
  options: {
    demo: { help: 'A tour in a throwaway folder, with a scripted engine' },
    'read-only': { help: 'Watch, and change nothing' },
    ascii: { help: 'Draw with ASCII characters only' },
  },
  examples: ['arka tui', 'arka tui --demo', 'arka tui | head -20'],
  run: (call): Promise<void> =>
    call.launchers.dashboard(call.context, {
      demo: call.has('demo'),
      readOnly: call.has('read-only'),
      ascii: call.has('ascii'),
    }),
};
