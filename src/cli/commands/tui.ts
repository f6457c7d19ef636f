import { isatty } from 'node:tty';
import { type Context, withSubagents } from '../../base/context.ts';
import { isRunByAgent } from '../../gates/person.ts';
import type { Command } from '../command.ts';
import { print } from '../output.ts';

const DEMO_LABEL = 'DEMO: sample data. In a terminal, this is a live tour.';

export const tui: Command = {
  name: 'tui',
  summary: 'Open the live dashboard. Without a terminal, print one snapshot',
  options: {
    demo: { help: 'A tour in a throwaway folder, with sample data and no key' },
    'read-only': { help: 'Watch, and change nothing' },
    ascii: { help: 'Draw with ASCII characters only' },
  },
  examples: ['arka tui', 'arka tui --demo', 'arka tui | head -20'],
  skipsMend: true,
  async run(call): Promise<void> {
    const { launchers } = call;
    const options = { demo: call.has('demo'), ascii: call.has('ascii') };
    const hasTerminal = isatty(0) && isatty(1);
    const show = async (context: Context, noIsolation?: string): Promise<void> => {
      const readOnly = call.has('read-only') || isRunByAgent(context.settings.processEnv);
      if (hasTerminal) return launchers.dashboard(context, { ...options, readOnly, noIsolation });
      print([...(options.demo ? [DEMO_LABEL] : []), ...(await launchers.snapshot(context))]);
    };
    await (options.demo ? launchers.demo(show) : show(withSubagents(call.context)));
    // Do not wait for a hung `ps`, or for a request that the webhook will finish without us.
    if (hasTerminal) process.exit();
  },
};
