import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Context, createContext, withSubagents } from '../../base/context.ts';
import { inFolder, makeFolder, renameAside } from '../../base/files/files.ts';
import { SERVICE_COMMANDS, stopService } from '../../base/processes/control-service.ts';
import { readService, type ServiceName, servicePath } from '../../base/processes/service-file.ts';
import { waitUntil } from '../../base/wait.ts';
import { webhookSettings } from '../../webhook/webhook-settings.ts';
import { launchd } from './launchd.ts';
import { type Manager, SIGNATURE, type Unit } from './manager.ts';
import { serviceEnv, shellOnlySettings } from './service-env.ts';
import { systemd } from './systemd.ts';

const SERVICES: ServiceName[] = ['scheduler', 'webhook', 'bridge'];
const START_PATIENCE_MS = 15_000;

export interface Autostart {
  name: ServiceName;
  manager: string;
  path: string;
  installed: boolean;
  /** The system starts it at login. */
  enabled: boolean;
  /** Set while it runs, whoever started it. */
  pid?: number;
  /** The command that shows its output. */
  log: string;
}

function managerFor({ settings }: Context): Manager {
  return process.platform === 'darwin' ? launchd(settings) : systemd(settings);
}

function unitFor({ settings, program }: Context, name: ServiceName): Unit {
  const command = [process.execPath, program, ...SERVICE_COMMANDS[name]];
  return { name, command, env: serviceEnv(settings), logPath: servicePath(settings.paths.cache, name, 'out') };
}

function pidOf({ settings }: Context, name: ServiceName): number | undefined {
  const service = readService(settings.paths.cache, name);
  return service.state === 'running' ? service.pid : undefined;
}

const isOurs = (path: string): boolean => existsSync(path) && readFileSync(path, 'utf8').includes(SIGNATURE);

/** Stops a service and removes its file. A hand-written file is renamed instead, with a note. */
async function uninstall(manager: Manager, name: ServiceName, notes: string[]): Promise<void> {
  const path = manager.pathOf(name);
  if (!existsSync(path)) return;
  await manager.disable(name);
  // systemd itself removes a unit that is a link.
  if (!existsSync(path) || isOurs(path)) rmSync(path, { force: true });
  else notes.push(`Your own file for the ${name} is kept as ${renameAside(path, 'replaced')}`);
}

export function autostartStatus(context: Context, manager: Manager = managerFor(context)): Autostart[] {
  const listed = SERVICES.filter(
    (name) => name !== 'bridge' || existsSync(manager.pathOf(name)) || pidOf(context, name),
  );
  return listed.map((name) => {
    const path = manager.pathOf(name);
    const installed = existsSync(path);
    const enabled = installed && manager.isEnabled(name);
    const log = manager.logCommand(unitFor(context, name));
    return { name, manager: manager.name, path, installed, enabled, pid: pidOf(context, name), log };
  });
}

/** Has the system run the scheduler, and the webhook and its bridge if they are set up. Safe to repeat. */
export async function installAutostart(
  context: Context,
  manager: Manager = managerFor(context),
): Promise<{ services: Autostart[]; notes: string[] }> {
  manager.check();
  // The settings as a service will see them. A bad one is refused here, before anything is installed.
  const { settings } = withSubagents(createContext(serviceEnv(context.settings), context.program));
  const { enabled, token } = webhookSettings(settings);
  const hasBot = !!settings.variables.text('TELEGRAM_TOKEN');
  // The token alone may be for a bridge of the person's own, from which ours would take the bot's messages.
  const usesOurs = readService(settings.paths.cache, 'bridge').state !== 'stopped' || isOurs(manager.pathOf('bridge'));
  const isSetUp = { scheduler: true, webhook: enabled && token, bridge: enabled && token && hasBot && usesOurs };
  const wanted = SERVICES.filter((name) => isSetUp[name]);
  const notes: string[] = [];
  makeFolder(settings.paths.cache);
  const outdated = SERVICES.filter((name) => wanted.includes(name) || isOurs(manager.pathOf(name)));
  // The bridge stops first, since it needs the webhook to finish what it has taken.
  for (const name of outdated.toReversed()) await uninstall(manager, name, notes);
  for (const name of wanted) {
    const path = manager.pathOf(name);
    inFolder(dirname(path), () => writeFileSync(path, manager.textOf(unitFor(context, name)), { mode: 0o644 }));
  }
  manager.reload();
  for (const name of wanted) {
    // An instance that was started by hand would keep the manager's from starting.
    await stopService(context, name);
    manager.enable(name);
  }
  await waitUntil(() => wanted.every((name) => pidOf(context, name)), START_PATIENCE_MS);

  const unseen = shellOnlySettings(context.settings, settings).join(', ');
  if (unseen)
    notes.push(`Services do not see this shell's ${unseen}. Put what they need in ${settings.paths.config}/.env`);
  if (!wanted.includes('webhook'))
    notes.push('The webhook is off. To add it, run `arka webhook init`, then this again.');
  if (hasBot && !usesOurs) notes.push('To add the Telegram bridge, run `arka webhook telegram` once, then this again.');
  const advice = manager.keepWithoutLogin();
  return { services: autostartStatus(context, manager), notes: advice ? [...notes, advice] : notes };
}

/** Stops the services that the system runs, for good. Sub-agents that are under way go on. */
export async function removeAutostart(
  context: Context,
  manager: Manager = managerFor(context),
): Promise<{ removed: ServiceName[]; notes: string[] }> {
  const removed = SERVICES.filter((name) => existsSync(manager.pathOf(name)));
  const notes: string[] = [];
  for (const name of removed.toReversed()) await uninstall(manager, name, notes);
  if (removed.length > 0) manager.reload();
  return { removed, notes };
}
