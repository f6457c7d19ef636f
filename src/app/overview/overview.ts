import type { McpServer } from '../../agents/mcp-servers/mcp-config.ts';
import type { Damage } from '../../base/files/damage.ts';
import type { ArkaProcess } from '../../base/processes/process.ts';
import type { Bridge } from '../../chats/outbox/bridges.ts';
import type { Outgoing } from '../../chats/outbox/outgoing.ts';
import type { PausedChat } from '../../chats/pause.ts';
import type { ListedSession } from '../../chats/session.ts';
import type { Heartbeat } from '../../heartbeat/heartbeat.ts';
import type { RoutineView } from '../../routines/routine.ts';
import type { Run } from '../../runs/run.ts';
import type { Delivery } from '../../webhook/webhook.ts';
import type { UsageView } from './usage-mirror.ts';

/** How many of the webhook's deliveries the overview lists. */
export const DELIVERIES_SHOWN = 500;

export type ServiceCondition = 'running' | 'stopped' | 'dead';

/** Everything that the dashboard shows, at one moment. A part keeps its identity for as long as it is unchanged. */
export interface Overview {
  /** Newest first. While `loading`, only the newest are here, but the counts are whole. */
  sessions: readonly ListedSession[];
  sessionCount: number;
  runs: readonly Run[];
  runCount: number;
  loading: boolean;
  /** The replies being written, by chat fingerprint. */
  drafts: ReadonlyMap<string, string>;
  heartbeat: Heartbeat;
  usage: UsageView;
  routines: readonly RoutineView[];
  scheduler: { state: ServiceCondition; pid?: number };
  webhook: { state: ServiceCondition; pid: string; url: string; ready: boolean };
  deliveries: readonly Delivery[];
  /** The failed and refused deliveries in the whole log, and their retries. Newest first. */
  troubles: readonly Delivery[];
  /** What waits to be sent, in order. */
  outbox: readonly Outgoing[];
  bridges: readonly Bridge[];
  /** The pid that `arka webhook telegram` had, if it is set up and has ended. */
  stoppedBridge: number | undefined;
  paused: readonly PausedChat[];
  /** `list` is absent until `ps` has first answered, and when it has failed. */
  processes: { list?: readonly ArkaProcess[]; error?: string };
  mcpServers: readonly McpServer[];
  damaged: readonly Damage[];
  strandedCache: string | undefined;
  /** The engine that a sub-agent would get: null for none, undefined until that is known. */
  engine: string | null | undefined;
  /** The names of the installed coding agents, once they are known. */
  codingAgents?: readonly string[];
  /** Why the files or the settings could not be read just now. */
  fault: string | undefined;
  settings: {
    config: string;
    cache: string;
    sessionsEnabled: boolean;
    idleMinutes: number;
    maxRuns: number;
  };
}
