import { statSync } from 'node:fs';
import { listMcpServers } from '../../agents/mcp-servers/mcp-servers.ts';
import type { Context } from '../../base/context.ts';
import type { Damage } from '../../base/files/damage.ts';
import type { Loaded } from '../../base/files/json-file.ts';
import { explain } from '../../base/refusal.ts';
import { readDrafts } from '../../chats/answer/answer-queue.ts';
import { listSessions, readListedSession } from '../../chats/list-sessions.ts';
import { readBridges } from '../../chats/outbox/bridges.ts';
import { readOutbox } from '../../chats/outbox/outbox-store.ts';
import { readPauses } from '../../chats/pause.ts';
import type { ListedSession } from '../../chats/session.ts';
import { withCurrentState } from '../../heartbeat/record-activity.ts';
import { listRoutines } from '../../routines/list-routines.ts';
import { listSubagents } from '../../runs/list-subagents.ts';
import { lookAtRun } from '../../runs/read-subagent.ts';
import { runIdOf } from '../../runs/record/run-store.ts';
import { activeRuns, type Run } from '../../runs/run.ts';
import { deliveryLogPaths, readDeliveries, troubledDeliveries } from '../../webhook/webhook-log.ts';
import { stoppedBridge, webhookStatus } from '../../webhook/webhook-status.ts';
import { findStrandedCache } from '../doctor/stranded-cache.ts';
import { countMemory, readHeartbeat } from '../heartbeat-status.ts';
import { readPreferences } from '../preferences/preferences.ts';
import { FolderMirror } from './folder-mirror.ts';
import { DELIVERIES_SHOWN, type Overview } from './overview.ts';
import { UsageMirror } from './usage-mirror.ts';

/** Enough to fill a tall screen. The rest is read after the first frame. */
const FIRST_ROWS = 60;

type Changeable = Omit<Overview, 'sessions' | 'sessionCount' | 'runs' | 'runCount' | 'loading' | 'usage'>;

const asText = (value: unknown): string | undefined => JSON.stringify(value instanceof Map ? [...value] : value);

/** Holds the overview, and rereads its parts on request. Writes nothing. */
export class OverviewReader {
  readonly sessions: FolderMirror<ListedSession>;
  readonly runs: FolderMirror<Run>;
  readonly #usage = new UsageMirror();
  readonly #parts = { processes: {} } as Changeable;
  readonly #damage = new Map<string, Damage | undefined>();
  #deliveryLogStamp: string | undefined;

  constructor(public context: Context) {
    const { paths } = context.settings;
    this.sessions = new FolderMirror(
      {
        folder: paths.sessions,
        read: (file): Loaded<ListedSession> => readListedSession(this.context, file),
        fileOf: (session): string => session.file,
        timeOf: (session): number => session.lastActivity,
      },
      listSessions(context, FIRST_ROWS),
    );
    this.runs = new FolderMirror(
      {
        folder: paths.subagents,
        read: (file): Loaded<Run> => this.#readRun(file),
        fileOf: (run): string => `${run.id}.json`,
        timeOf: (run): number => run.created,
      },
      listSubagents(context, FIRST_ROWS),
    );
    this.readDrafts();
    this.readServices();
    this.readSurroundings();
    this.readUsage('today');
  }

  get overview(): Overview {
    const { sessions, runs } = this;
    this.#set('damaged', [
      ...sessions.damaged,
      ...runs.damaged,
      ...[...this.#damage.values()].filter((each) => !!each),
    ]);
    return {
      ...this.#parts,
      sessions: sessions.items,
      sessionCount: sessions.total,
      runs: runs.items,
      runCount: runs.total,
      usage: this.#usage.view,
      loading: !sessions.isWhole || !runs.isWhole,
    };
  }

  /** A killed worker causes no file event, so the live runs are polled. */
  readLiveRuns(): void {
    const isSame = (before: Run, after: Run): boolean =>
      before.updated === after.updated && before.status === after.status;
    for (const { id } of activeRuns(this.runs.items)) this.runs.reread(`${id}.json`, isSame);
  }

  readDrafts(): void {
    this.#set('drafts', readDrafts(this.context.settings.paths.sessions));
  }

  readUsage(how: 'today' | 'all' = 'all'): void {
    try {
      this.#usage.read(this.context, how);
    } catch (error) {
      this.setFault(explain(error).message);
    }
  }

  readHeartbeat(): void {
    const { heartbeat, damage } = readHeartbeat(this.context);
    const memory = this.#parts.heartbeat?.memory ?? heartbeat.memory;
    this.#set('heartbeat', { ...withCurrentState(this.context, heartbeat), memory });
    this.#damage.set('heartbeat', damage);
  }

  readServices(): void {
    const { context } = this;
    const { routines, damage, scheduler } = listRoutines(context);
    this.#set('routines', routines);
    this.#set('scheduler', scheduler);
    this.#damage.set('routines', damage);
    const { state, pid, inbox_url: url, enabled, token_set } = webhookStatus(context);
    this.#set('webhook', { state, pid, url, ready: enabled && token_set });
    this.#set('stoppedBridge', stoppedBridge(context));
    this.readDeliveries();
    this.readOutbox();
  }

  /** Also reads the bridges and the paused chats. */
  readOutbox(): void {
    const { messages, damaged } = readOutbox(this.context);
    this.#set('outbox', messages);
    this.#damage.set('outbox', damaged[0]);
    this.#set('bridges', readBridges(this.context));
    const pauses = readPauses(this.context);
    this.#set('paused', pauses.paused);
    this.#damage.set('pauses', pauses.damaged[0]);
  }

  readDeliveries(): void {
    const logs = deliveryLogPaths(this.context).map((path) => statSync(path, { throwIfNoEntry: false }));
    const stamp = logs.map((log) => `${log?.size} ${log?.mtimeMs}`).join();
    if (stamp === this.#deliveryLogStamp) return;
    this.#parts.deliveries = readDeliveries(this.context, DELIVERIES_SHOWN);
    this.#parts.troubles = troubledDeliveries(this.context);
    this.#deliveryLogStamp = stamp;
  }

  /** What changes seldom: the settings, the MCP servers, the memory counts and the second cache folder. */
  readSurroundings(): void {
    const { context } = this;
    const { paths, sessions, subagents } = context.settings;
    const { servers, damage } = listMcpServers(context);
    this.#set('mcpServers', servers);
    this.#damage.set('mcp', damage);
    this.#damage.set('preferences', readPreferences(context).damage);
    this.#set('strandedCache', findStrandedCache(context));
    this.readHeartbeat();
    this.#set('heartbeat', { ...this.#parts.heartbeat, memory: countMemory(context) });
    const { config, cache } = paths;
    this.#set('settings', {
      config,
      cache,
      sessionsEnabled: sessions.enabled,
      idleMinutes: sessions.idleMinutes,
      maxRuns: subagents.max,
    });
  }

  async readProcesses(): Promise<void> {
    try {
      const { listArkaProcesses } = await import('../background/list-processes.ts');
      this.#set('processes', { list: await listArkaProcesses(this.context) });
    } catch (error) {
      this.#set('processes', { error: explain(error).message.replace('cannot list processes: ', '') });
    }
  }

  async readEngine(): Promise<void> {
    const { resolveAgent } = await import('../../agents/resolve-agent.ts');
    const { installedAgents } = await import('../../agents/engines/acp/known-agents.ts');
    const { settings } = this.context;
    const agent = await resolveAgent(settings, { work: 'subagent', asker: 'person' }).catch(() => undefined);
    const codingAgents = installedAgents(settings.env).map(({ name }) => name);
    this.#set('codingAgents', codingAgents);
    this.#set('engine', agent?.label ?? null);
  }

  setFault(fault: string | undefined): void {
    this.#set('fault', fault);
  }

  /** Keeps the old object if the value is equal, so that memoised views are not rebuilt. */
  #set<Part extends keyof Changeable>(part: Part, value: Changeable[Part]): void {
    if (asText(this.#parts[part]) !== asText(value)) this.#parts[part] = value;
  }

  #readRun(file: string): Loaded<Run> {
    const loaded = lookAtRun(this.context, runIdOf(file));
    // Our own runs are displayed from their logs, so thousands of results need not stay in memory.
    return !loaded.value?.attempt.worker ? loaded : { value: { ...loaded.value, result: undefined } };
  }
}

/** A single snapshot, for when there is no terminal. */
export async function readOverview(context: Context): Promise<Overview> {
  const reader = new OverviewReader(context);
  await Promise.all([reader.readProcesses(), reader.runs.readAll()]);
  return reader.overview;
}
