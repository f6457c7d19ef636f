import { basename, dirname } from 'node:path';
import { usageFolder } from '../../agents/usage/ledger.ts';
import { type Route, watchFolders } from '../../base/files/watch.ts';
import { fishAgentFolder } from '../../base/settings/paths.ts';
import { queueFolder } from '../../chats/answer/answer-queue.ts';
import { bridgesPath } from '../../chats/outbox/bridges.ts';
import { waitingFolder } from '../../chats/outbox/outbox-store.ts';
import { pausesFolder } from '../../chats/pause.ts';
import { deliveryLogPaths } from '../../webhook/webhook-log.ts';
import type { OverviewReader } from './overview-reader.ts';

interface Listener {
  /** Schedules a read. It replaces any pending read of the same name. */
  onDue(name: string, read: () => void): void;
  onReady(): void;
  onError(): void;
}

/** Says which files matter, and what to read when one changes. Returns the function that stops watching. */
export function watchOverview(reader: OverviewReader, { onDue, onReady, onError }: Listener): () => Promise<void> {
  const { context } = reader;
  const { paths } = context.settings;
  const filesIn = (folder: string, pattern: RegExp, onChange: Route['onChange']): Route => ({
    folder,
    takes: (name) => pattern.test(name),
    onChange,
  });
  const filesInLarge: typeof filesIn = (...route) => ({ ...filesIn(...route), large: true });
  const file = (path: string, onChange: Route['onChange']): Route => ({
    folder: dirname(path),
    takes: (name) => name === basename(path),
    onChange,
  });
  const services = (): void => onDue('services', () => reader.readServices());
  const outbox = (): void => onDue('outbox', () => reader.readOutbox());
  const run = (name: string): void => {
    onDue(`run ${name}`, () => reader.runs.reread(name));
    // A routine's last outcome is that of its sub-agent.
    if (reader.overview.routines.some(({ last }) => `${last?.runId}.json` === name)) services();
  };
  const routes = [
    filesInLarge(paths.sessions, /\.json$/, (name) => onDue(`session ${name}`, () => reader.sessions.reread(name))),
    filesIn(queueFolder(paths.sessions), /\.draft$/, () => onDue('drafts', () => reader.readDrafts())),
    filesInLarge(paths.subagents, /\.json$/, run),
    // Nothing to read here: this only requests a frame, which reads the log that is on screen.
    filesInLarge(paths.subagents, /\.log$/, () => onDue('log', () => {})),
    file(paths.heartbeat, () => onDue('heartbeat', () => reader.readHeartbeat())),
    ...deliveryLogPaths(context).map((path) => file(path, () => onDue('deliveries', () => reader.readDeliveries()))),
    filesIn(waitingFolder(context), /\.json$/, outbox),
    filesIn(pausesFolder(context), /\.json$/, outbox),
    file(bridgesPath(context), outbox),
    filesIn(usageFolder(paths), /\.jsonl$/, () => onDue('usage', () => reader.readUsage())),
    file(paths.routines, services),
    file(paths.routineStates, services),
    filesIn(paths.cache, /^arka_\w+\.(pid|service)$/, services),
    file(`${fishAgentFolder(paths.home)}/arka_webhook.pid`, services),
  ];
  return watchFolders(routes, onReady, onError);
}
