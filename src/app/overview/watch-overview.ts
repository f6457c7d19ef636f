import { basename, dirname } from 'node:path';
import { usageFolder } from '../../agents/usage/ledger.ts';
import { type Route, watchFolders } from '../../base/files/watch.ts';
import { fishAgentFolder } from '../../base/settings/paths.ts';
import { queueFolder } from '../../chats/answer/answer-queue.ts';
import { bridgesPath } from '../../chats/outbox/bridges.ts';
import { waitingFolder } from '../../chats/outbox/outbox-store.ts';
import { pausesFolder } from '../../chats/pause.ts';
import { deliveryLogPaths } from '../../webhook/read-deliveries.ts';
import type { OverviewReader } from './overview-reader.ts';

interface Listener {
  /** A read that a change calls for. Those with one name stand for each other. */
  onDue(name: string, read: () => void): void;
  onReady(): void;
  onError(): void;
}

/** Says which files matter, and what to read when one changes. Gives the function that stops watching. */
export function watchOverview(reader: OverviewReader, { onDue, onReady, onError }: Listener): () => Promise<void> {
  const { context } = reader;
  const { paths } = context.settings;
  const among = (folder: string, pattern: RegExp, onChange: Route['onChange']): Route => ({
    folder,
    takes: (name) => pattern.test(name),
    onChange,
  });
  const amongMany: typeof among = (...route) => ({ ...among(...route), large: true });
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
    amongMany(paths.sessions, /\.json$/, (name) => onDue(`session ${name}`, () => reader.sessions.reread(name))),
    among(queueFolder(paths.sessions), /\.draft$/, () => onDue('drafts', () => reader.readDrafts())),
    amongMany(paths.subagents, /\.json$/, run),
    // The next frame reads the log that is on screen.
    amongMany(paths.subagents, /\.log$/, () => onDue('log', () => {})),
    file(paths.heartbeat, () => onDue('heartbeat', () => reader.readHeartbeat())),
    ...deliveryLogPaths(context).map((path) => file(path, () => onDue('deliveries', () => reader.readDeliveries()))),
    among(waitingFolder(context), /\.json$/, outbox),
    among(pausesFolder(context), /\.json$/, outbox),
    file(bridgesPath(context), outbox),
    among(usageFolder(paths), /\.jsonl$/, () => onDue('usage', () => reader.readUsage())),
    file(paths.routines, services),
    file(paths.routineStates, services),
    among(paths.cache, /^arka_\w+\.(pid|service)$/, services),
    file(`${fishAgentFolder(paths.home)}/arka_webhook.pid`, services),
  ];
  return watchFolders(routes, onReady, onError);
}
