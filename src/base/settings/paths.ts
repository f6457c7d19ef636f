import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

export type Env = Readonly<Record<string, string>>;

export interface Paths {
  home: string;
  config: string;
  cache: string;
  /** The unused cache folder, when both the usual ones exist and CACHE_DIR is not set. */
  otherCache: string | undefined;
  sessions: string;
  subagents: string;
  heartbeat: string;
  routines: string;
  routineStates: string;
  /** The records of the processes that jobs have started. */
  jobs: string;
  /** Recovery copies of the files that a tool is rewriting in place. */
  rewrites: string;
}

export function homeOf(env: Env): string {
  return env.HOME || process.getBuiltinModule('node:os').homedir();
}

/**
 * The folder that a worker or a service was started from, before it changed to `/`. The programs that it runs inherit
 * the variable too, but have real working folders, so it is ignored for them. ARKA_JOB identifies those.
 */
export function startFolder(env: Env): string | undefined {
  return env.ARKA_JOB ? undefined : env.ARKA_START_FOLDER;
}

/** A path from a setting: `~` is expanded, and so is a leading `$HOME`, which .env files often hold. */
export function expandPath(path: string, env: Env): string {
  return resolve(
    startFolder(env) ?? '',
    path.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => homeOf(env)),
  );
}

function platformFolder(env: Env, variable: string, linux: string, mac: string): string {
  const parent = env[variable] || join(homeOf(env), process.platform === 'darwin' ? mac : linux);
  return join(expandPath(parent, env), 'arka');
}

export function xdgConfigFolder(env: Env): string {
  return platformFolder(env, 'XDG_CONFIG_HOME', '.config', '.config');
}

export function configFolder(env: Env): string {
  const chosen = env.CONFIG_DIR || env.ARKA_CONFIG_DIR;
  if (chosen) return expandPath(chosen, env);
  const fish = join(homeOf(env), '.config/fish');
  if (existsSync(join(fish, '.env'))) return fish;
  return platformFolder(env, 'XDG_CONFIG_HOME', '.config', 'Library/Application Support');
}

/** Python Arka moves to this folder as soon as it exists, and always keeps its webhook's pid file there. */
export function fishAgentFolder(home: string): string {
  return join(home, '.cache/fish-agent');
}

function cacheFolders(env: Env): Pick<Paths, 'cache' | 'otherCache'> {
  if (env.CACHE_DIR) return { cache: expandPath(env.CACHE_DIR, env), otherCache: undefined };
  const fishAgent = fishAgentFolder(homeOf(env));
  const platform = platformFolder(env, 'XDG_CACHE_HOME', '.cache', 'Library/Caches');
  const [cache = fishAgent, otherCache] = [fishAgent, platform].filter((folder) => existsSync(folder));
  return { cache, otherCache };
}

export function resolvePaths(env: Env, chosen: { sessions?: string; subagents?: string }): Paths {
  const config = configFolder(env);
  const { cache, otherCache } = cacheFolders(env);
  const sessions = chosen.sessions ? expandPath(chosen.sessions, env) : join(config, 'message-sessions');
  const subagents = chosen.subagents ? expandPath(chosen.subagents, env) : join(cache, 'subagents');
  return {
    home: homeOf(env),
    config,
    cache,
    otherCache,
    sessions,
    subagents,
    heartbeat: join(cache, 'heartbeat.json'),
    routines: join(cache, 'routines.json'),
    routineStates: join(cache, 'routines-state.json'),
    jobs: join(cache, '.jobs'),
    rewrites: join(cache, '.rewrites'),
  };
}
