import { type BackgroundReport, backgroundReport, type RunsSection } from '../../app/background/background-report.ts';
import { firstChars, oneLine, pythonBoolean } from '../../base/text.ts';
import { routineLine } from '../../routines/routine.ts';
import type { Call } from '../call.ts';
import { type Exit, type Group, JSON_OPTION } from '../command.ts';
import { print, printJson, stdout, warn } from '../output.ts';

const TASK_CHARS = 120;
const AGENT_WORDS = ['tasks', 'list', 'status'];

const errorLines = ({ error }: { error?: string }): string[] => (error ? [`  error\t${error}`] : []);

function runLines(name: string, section: RunsSection): string[] {
  const { active, summary } = section;
  return [
    `${name}\tactive=${active.length} running=${summary.running} total=${summary.total}`,
    ...active.map(({ status, id, task }) => `  [${status}] ${id} — ${firstChars(oneLine(task), TASK_CHARS)}`),
    ...errorLines(section),
  ];
}

function printReport({ active_count, subagents, jules, routines, servers }: BackgroundReport): void {
  const { webhook, mcp, processes } = servers;
  const [enabled, running] = [webhook.enabled, webhook.pid_alive].map((flag) => pythonBoolean(flag ?? false));
  print(
    'Arka background processes',
    `active_items\t${active_count}`,
    runLines('subagents', subagents),
    runLines('jules', jules),
    `routines\tenabled=${routines.enabled.length} total=${routines.all.length}`,
    routines.enabled.map((routine) => `  [on] ${routineLine(routine, ' ')}`),
    errorLines(routines),
    `webhook\tenabled=${enabled} running=${running} pid=${webhook.pid || '-'} url=${webhook.inbox_url ?? '-'}`,
    errorLines(webhook),
    `mcp\tconfigured=${mcp.configured.length} active_processes=${mcp.active_processes.length}`,
    mcp.configured.map((name) => `  configured\t${name}`),
    errorLines(mcp),
    `processes\tarka_owned=${processes.length}`,
    processes.map(
      ({ pid, kind, command, other_home }) =>
        `  pid=${pid} ${kind} — ${command}${other_home && stdout.isTerminal ? " (another home's)" : ''}`,
    ),
    errorLines(servers),
    active_count === 0 && 'No active Arka background work.',
  );
}

async function report(call: Call): Promise<Exit> {
  const found = await backgroundReport(call.context);
  if (call.has('json')) printJson(found);
  else printReport(found);
  // A hung `ps` child would keep this process from exiting.
  if (found.servers.error) process.exit(0);
}

export const background: Group = {
  fallback: 'processes',
  commands: [
    {
      name: 'processes',
      skipsMend: true,
      summary: "Report active sub-agents, enabled routines, servers and Arka's processes; changes nothing",
      options: JSON_OPTION,
      examples: ['arka background processes', 'arka background --json'],
      run: report,
    },
    {
      name: 'agent',
      skipsMend: true,
      summary: "Python Arka's name for the same report",
      args: ['[tasks]'],
      options: JSON_OPTION,
      examples: ['arka background agent tasks'],
      run(call): Promise<Exit> | Exit {
        const word = call.optionalArg('tasks') ?? 'tasks';
        if (AGENT_WORDS.includes(word)) return report(call);
        warn(
          `arka: unknown command "agent ${word}"`,
          `Use one of ${AGENT_WORDS.join(', ')}, or \`subagent spawn\` to start work.`,
        );
        return 1;
      },
    },
  ],
};
