import { listMcpServers, mcpConfigPath } from '../../agents/mcp-servers/mcp-servers.ts';
import type { Context } from '../../base/context.ts';
import { type Damage, damageRefusal } from '../../base/files/damage.ts';
import type { Listing } from '../../base/files/newest-first.ts';
import type { ArkaProcess } from '../../base/processes/process.ts';
import { explain } from '../../base/refusal.ts';
import { maskedRoutine, type Routine } from '../../routines/routine.ts';
import { readRoutines } from '../../routines/routine-store.ts';
import { listSubagents, type SubagentSummary, summarizeRuns } from '../../runs/list-subagents.ts';
import { type ListedRun, runRow } from '../../runs/run.ts';
import type { WebhookStatus } from '../../webhook/webhook.ts';
import { webhookStatus } from '../../webhook/webhook-status.ts';
import { julesStore, listJulesJobs } from './jules.ts';
import { listArkaProcesses } from './list-processes.ts';

type Section<T> = T & { error?: string };
export type RunsSection = Section<{ summary: SubagentSummary; active: ReturnType<typeof runRow>[] }>;
type ProcessRow = Pick<ArkaProcess, 'pid' | 'kind' | 'command' | 'role'> & { other_home?: true };

/** The same shape as Python Arka's report. A section that failed, wholly or in part, has an `error`. */
export interface BackgroundReport {
  active_count: number;
  subagents: RunsSection;
  jules: RunsSection;
  routines: Section<{ enabled: Routine[]; all: Routine[] }>;
  /** Its own `error` is about `processes`. */
  servers: Section<{
    webhook: Section<Partial<Omit<WebhookStatus, 'state'>>>;
    mcp: Section<{ config: string; configured: string[]; active_processes: ProcessRow[] }>;
    processes: ProcessRow[];
  }>;
}

async function section<T>(empty: T, read: () => Section<T> | Promise<Section<T>>): Promise<Section<T>> {
  try {
    return await read();
  } catch (error) {
    return { ...empty, error: explain(error).message };
  }
}

function damageText([first, ...others]: (Damage | undefined)[]): string | undefined {
  return first && damageRefusal(first).message + (others.length > 0 ? ` (and ${others.length} more)` : '');
}

function runsSection(store: Parameters<typeof summarizeRuns>[1], list: () => Listing<ListedRun>): Promise<RunsSection> {
  const describe = (listing: Listing<ListedRun>): RunsSection => ({
    summary: summarizeRuns(listing, store),
    active: listing.items.filter(({ status }) => status === 'pending' || status === 'running').map(runRow),
    error: damageText(listing.damaged),
  });
  return section(describe({ items: [], total: 0, damaged: [] }), () => describe(list()));
}

async function serversSection(context: Context): Promise<BackgroundReport['servers']> {
  const { processes, error } = await section<{ processes: ProcessRow[] }>({ processes: [] }, async () => ({
    processes: (await listArkaProcesses(context)).map(({ pid, kind, command, role, otherHome }) => ({
      pid,
      kind,
      command,
      role,
      ...(otherHome && { other_home: otherHome }),
    })),
  }));
  const webhook = await section<BackgroundReport['servers']['webhook']>({ pid_alive: false }, () => {
    const { state: _state, ...status } = webhookStatus(context);
    return status;
  });
  const none = {
    config: mcpConfigPath(context.settings.paths),
    configured: [] as string[],
    active_processes: processes.filter(({ role }) => role === 'mcp'),
  };
  const mcp = await section(none, () => {
    const { servers, damage } = listMcpServers(context);
    return { ...none, configured: servers.map(({ name }) => name), error: damageText([damage]) };
  });
  return { webhook, mcp, processes, error };
}

/** All that Arka has going on. It writes nothing, and never fails as a whole. */
export async function backgroundReport(context: Context): Promise<BackgroundReport> {
  const { paths, secrets, subagents: limits } = context.settings;
  const store = { enabled: limits.enabled, root: paths.subagents, max_concurrent: limits.max };
  const servers = await serversSection(context);
  const subagents = await runsSection(store, () => listSubagents(context));
  const jules = await runsSection(julesStore(context), () => listJulesJobs(context));
  const routines = await section<BackgroundReport['routines']>({ enabled: [], all: [] }, () => {
    const { value = [], damage } = readRoutines(paths);
    const all = value.map((routine) => maskedRoutine(routine, secrets));
    return { enabled: all.filter(({ enabled }) => enabled), all, error: damageText([damage]) };
  });
  const { webhook, processes } = servers;
  const serving = new Set(processes.filter(({ kind }) => kind === 'server').map(({ pid }) => pid));
  if (webhook.pid_alive) serving.add(Number(webhook.pid));
  const active_count = subagents.active.length + jules.active.length + routines.enabled.length + serving.size;
  return { active_count, subagents, jules, routines, servers };
}
