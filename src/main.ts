import { type Context, createContext, leaveFolder } from './base/context.ts';
import type { Job, JobKind } from './base/processes/background-job.ts';
import type { Launchers } from './cli/call.ts';
import { reportFailure, runCli } from './cli/run-cli.ts';

export interface Invocation {
  /** Which of the four executables was run. */
  name: 'arka' | 'arka-tui' | 'subagent' | 'heartbeat';
  args: string[];
  /** The path of the `arka` executable. */
  program: string;
}

const launchers: Omit<Launchers, 'demo'> = {
  scheduler: async (context, say) =>
    (await import('./routines/scheduler/serve-routines.ts')).serveRoutines(leaveFolder(context), say),
  mcp: async (context) => (await import('./mcp/serve.ts')).serveMcp(context),
  webhook: async (context, say) => (await import('./webhook/http/serve.ts')).serveWebhook(leaveFolder(context), say),
  dashboard: async (context, { noIsolation, ...options }) => {
    const tour = options.demo ? (await import('./demo/tour.ts')).newTour(options.readOnly, noIsolation) : undefined;
    await (await import('../components/open-dashboard.tsx')).openDashboard(context, { ...options, tour });
  },
  snapshot: async (context) => {
    const { readOverview } = await import('./app/overview/overview-reader.ts');
    const { snapshotLines } = await import('./dashboard/snapshot.ts');
    return snapshotLines(await readOverview(context), context.now());
  },
};

/** For each kind of background job, loads the function that its worker runs. */
const jobs: Record<JobKind, () => Promise<(context: Context, job: Job<never>) => Promise<void>>> = {
  run: async () => {
    const { runSubagent } = await import('./runs/worker/run-subagent.ts');
    return async (context, job): Promise<void> => {
      await runSubagent(context, job);
      await (await import('./routines/reports/mend-reports.ts')).mendReports(context);
    };
  },
  answer: async () => (await import('./owner/answer-person.ts')).answerPerson,
  summary: async () => (await import('./chats/prompt/summarise.ts')).writeSummary,
  index: async () => (await import('./chats/search/build-index.ts')).workOnIndex,
  routine: async () => (await import('./routines/running/run-routine.ts')).runOrderedCommand,
};

function arkaArguments({ name, args }: Invocation): string[] {
  if (name === 'subagent' || name === 'heartbeat') return [name, ...args];
  const opensDashboard = args.length === 0 || /^--(demo|read-only|ascii)$/.test(args[0] ?? '');
  return name === 'arka-tui' && opensDashboard ? ['tui', ...args] : args;
}

export async function main(invocation: Invocation): Promise<void> {
  process.on('uncaughtException', (error) => process.exit(reportFailure(error)));
  let loaded: Context | undefined;
  const context = (): Context => {
    loaded ??= createContext({ ...process.env } as Record<string, string>, invocation.program);
    return loaded;
  };
  const args = arkaArguments(invocation);
  const [first, kind = '', name] = args;
  if (first === 'worker' && Object.hasOwn(jobs, kind) && name) {
    const { serveJob } = await import('./base/processes/background-job.ts');
    return serveJob<never>(kind, name, async () => {
      const work = await jobs[kind as JobKind]();
      return (job): Promise<void> => work(context(), job);
    });
  }
  if (first === 'worker' && kind === 'runner')
    return (await import('./agents/engines/runner/serve-runner.ts')).serveRunner();
  if (first === 'demo-director') return (await import('./demo/director.ts')).runDirector(invocation.program);
  const demo: Launchers['demo'] = async (use) =>
    (await import('./demo/with-demo.ts')).withDemo(invocation.program, use);
  process.exitCode = await runCli(args, { context, launchers: { ...launchers, demo } });
}
