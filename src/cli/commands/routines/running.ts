import { EXIT_CODES } from '../../../base/exit-codes.ts';
import { isRefusal, Refusal } from '../../../base/refusal.ts';
import { localStamp } from '../../../base/time.ts';
import { isRunByAgent } from '../../../gates/person.ts';
import { refuseIfPersonsOwn } from '../../../routines/change-routines.ts';
import type { Call } from '../../call.ts';
import type { Command, Exit } from '../../command.ts';
import { EventPrinter } from '../../event-printer.ts';
import { print, stderr, stdout, warn } from '../../output.ts';

export const START_HINT = 'Start it with `arka routines serve --background`.';

/** The routine's id. An agent that runs this command is limited to the routines that an MCP client may change. */
export async function permittedId(call: Call): Promise<string> {
  if (isRunByAgent(call.context.settings.processEnv)) await refuseIfPersonsOwn(call.context, call.arg('ID'));
  return call.arg('ID');
}

async function followRun(call: Call, runId: string): Promise<Exit> {
  const { attendRun } = await import('../../attend-run.ts');
  const { warnIfFailed } = await import('../../run-words.ts');
  const printer = new EventPrinter(stderr);
  const run = await attendRun(call.context, runId, {
    onEvents: (events) => {
      for (const event of events) if (event.type !== 'start' && event.type !== 'end') printer.print(event);
    },
  });
  printer.endLine();
  warnIfFailed(run);
  return run.exit_code ?? 0;
}

async function runNow(call: Call): Promise<Exit> {
  const { runRoutine } = await import('../../../routines/running/run-routine.ts');
  const id = await permittedId(call);
  const interrupted = new AbortController();
  const interrupt = (): void => interrupted.abort();
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
  for (const signal of signals) process.on(signal, interrupt);
  const ran = await runRoutine(call.context, id, {
    signal: interrupted.signal,
    onStart: ({ action }) => print(`Running routine ${id}: ${action}`),
    onOutput: (text, stream) => ({ stdout, stderr })[stream].write(text),
  }).finally(() => {
    for (const signal of signals) process.off(signal, interrupt);
  });
  if (ran.runId !== undefined) return followRun(call, ran.runId);
  warn(ran.error && `Routine ${id} failed: ${ran.error}`);
  return ran.exitCode;
}

export const RUNNING_COMMANDS: Command[] = [
  {
    name: 'run',
    summary: "Run a routine now and wait; exits with its action's code, or 2 if a gate refuses it",
    args: ['ID'],
    examples: ['arka routines run disk'],
    run: (call) =>
      runNow(call).catch((error) => {
        if (!isRefusal(error, 'blocked')) throw error;
        warn(`Routine blocked: ${error.message}`, error.hint);
        return EXIT_CODES.gated;
      }),
  },
  {
    name: 'serve',
    aliases: ['start'],
    summary: 'Run the scheduler, which starts each enabled routine when it is due',
    options: { background: { short: 'd', help: 'Start it in the background, and return' } },
    examples: ['arka routines serve --background'],
    async run(call): Promise<Exit> {
      if (!call.has('background')) {
        return call.launchers.scheduler(call.context, (line, about) => {
          // In the background, a line for every run would fill a log file that is never rotated.
          if (about !== 'run' || stdout.isTerminal) print(`[${localStamp(call.context.now())}] ${line}`);
        });
      }
      const { startService } = await import('../../../base/processes/control-service.ts');
      print(`Scheduler started (pid ${await startService(call.context, 'scheduler')}).`);
    },
  },
  {
    name: 'stop',
    summary: 'Stop the scheduler; runs that are under way go on',
    examples: ['arka routines stop'],
    async run(call): Promise<Exit> {
      const { stopService } = await import('../../../base/processes/control-service.ts');
      const said = {
        stopped: 'Scheduler stopped.',
        finishing: 'The scheduler will stop once it has started the routines that are due.',
        not_running: 'The scheduler is not running.',
      };
      print(said[await stopService(call.context, 'scheduler')]);
    },
  },
  {
    name: 'install',
    summary: "Python Arka's command; it installs nothing here, and points to serve",
    examples: ['arka routines serve --background'],
    run(): Exit {
      const hint = `${START_HINT} \`arka service install\` also starts it after a reboot.`;
      throw new Refusal('invalid', 'no timers are installed: one scheduler runs every enabled routine', hint);
    },
  },
];
