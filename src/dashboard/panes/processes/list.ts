import type { McpServer } from '../../../agents/mcp-servers/mcp-config.ts';
import type { ArkaProcess } from '../../../base/processes/process.ts';
import { roughSpan } from '../../../base/time.ts';
import type { Look, PaneList } from '../../list.ts';
import { byteSize, safeLine, shortId } from '../../text/format.ts';

/** A running process, or an MCP server that is only configured. */
export type ProcessItem = ArkaProcess | McpServer;

export function isProcess(item: ProcessItem | undefined): item is ArkaProcess {
  return item !== undefined && 'pid' in item;
}

const isOfOtherHome = (item: ProcessItem): boolean => isProcess(item) && !!item.otherHome;

function kindCell(item: ProcessItem, { theme }: Look): string {
  if (!isProcess(item)) return theme.muted(`mcp ${safeLine(item.name)}`);
  // "other" comes first, where a narrow pane cannot cut it off.
  return item.otherHome ? theme.muted(`other ${item.role}`) : item.role;
}

const ofProcess =
  (cell: (process: ArkaProcess, now: number) => string) =>
  (item: ProcessItem, { now }: Look): string =>
    isProcess(item) ? cell(item, now) : '';

export const processList: PaneList<ProcessItem> = {
  id: 'processes',
  title: 'Processes',
  table: true,
  dependsOn: ({ overview }) => [overview.processes, overview.mcpServers],
  gather: ({ overview: { processes, mcpServers } }) =>
    [...(processes.list ?? []), ...mcpServers].sort((a, b) => Number(isOfOtherHome(a)) - Number(isOfOtherHome(b))),
  isMinor: isOfOtherHome,
  columns: [
    { title: 'KIND', width: 'fill', cell: kindCell },
    { title: 'RUN', width: 6, minWidth: 46, cell: ofProcess(({ runId }) => shortId(runId ?? '')) },
    {
      title: 'PID',
      width: 7,
      align: 'right',
      cell: (item, { theme }): string => (isProcess(item) ? String(item.pid) : theme.muted('config')),
    },
    { title: 'CPU', width: 4, align: 'right', cell: ofProcess(({ cpu }) => `${cpu.toFixed(cpu < 9.95 ? 1 : 0)}%`) },
    { title: 'MEM', width: 4, align: 'right', cell: ofProcess(({ memoryBytes }) => byteSize(memoryBytes)) },
    {
      title: 'AGE',
      width: 3,
      align: 'right',
      cell: ofProcess(({ started }, now) => (started ? roughSpan(now - started) : '')),
    },
  ],
  keyOf: (item) => (isProcess(item) ? String(item.pid) : `mcp ${item.name}`),
  textOf: (item) => (isProcess(item) ? `${item.pid} ${item.role} ${item.command}` : `mcp ${item.name} ${item.target}`),
  notes: ({ overview: { mcpServers }, theme }) =>
    mcpServers.length > 0 ? [theme.muted(`${mcpServers.length} MCP configured`)] : [],
  lead: ({ overview, theme }) => {
    const { error } = overview.processes;
    return error ? (): string => theme.warn(safeLine(error)) : undefined;
  },
  empty: ({ key, overview }) => [
    overview.processes.list ? `None running. ${key('spawn', 'starts a worker.')}` : 'Looking…',
    "Arka's workers, webhook, bridge, scheduler and MCP servers are listed here while they run.",
  ],
};
