import { delimiter, dirname, isAbsolute } from 'node:path';
import { type Env, expandPath } from '../../base/settings/paths.ts';
import type { Settings } from '../../base/settings/settings.ts';

const FOLDERS =
  /^((ARKA_)?CONFIG_DIR|CACHE_DIR|INSTALL_HOME|XDG_(CONFIG|CACHE)_HOME|(MESSAGE|HERMES)_SESSIONS_DIR|(HERMES_)?SUBAGENT_DIR)$/;
const SETTINGS = [
  /^(AGENT|AI|WEBHOOK|TELEGRAM|SUBAGENT|ROUTINES|MESSAGE_SESSIONS?|HERMES|HEARTBEAT|SKILLS?|SECURITY|MODEL|V?LLM|OLLAMA)(_|$)/,
  /^(OWNER_CHATS|DAILY_BUDGET|(REMOTE|HF|ANTHROPIC_AUTH|CLAUDE_CODE_OAUTH)_TOKEN|(HTTPS?|NO)_PROXY)$/,
  /_(API_(KEYS?(_\d+)?|BASE)|BASE_URL|MODELS)$/,
];

/** The part of this shell's environment that goes into a unit file: folders and PATH, and never a key. */
export function serviceEnv({ processEnv, paths }: Settings): Env {
  const folders = Object.entries(processEnv).filter(([name, value]) => value && FOLDERS.test(name));
  const programs = [...(processEnv.PATH ?? '').split(delimiter).filter(isAbsolute), dirname(process.execPath)];
  const { LANG, TZ } = processEnv;
  return {
    HOME: paths.home,
    PATH: [...new Set(programs)].join(delimiter),
    ...(LANG && { LANG }),
    ...(TZ && { TZ }),
    ...Object.fromEntries(folders.map(([name, value]) => [name, expandPath(value, processEnv)])),
  };
}

/** The names of the settings that this shell has, and that a service would not see. */
export function shellOnlySettings(shell: Settings, service: Settings): string[] {
  const isLost = (name: string): boolean => shell.env[name] !== service.env[name] && !FOLDERS.test(name);
  return Object.keys(shell.processEnv).filter((name) => SETTINGS.some((pattern) => pattern.test(name)) && isLost(name));
}
