import { resolve } from 'node:path';
import { parse } from 'dotenv';
import { damageRefusal } from '../../base/files/damage.ts';
import { readText } from '../../base/files/files.ts';
import { LIMITS } from '../../base/limits.ts';
import { Refusal } from '../../base/refusal.ts';
import { secretsIn } from '../../base/secrets.ts';
import type { Env } from '../../base/settings/paths.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { McpEntry } from './mcp-config.ts';
import { readMcpConfig } from './mcp-servers.ts';

/** An entry of mcp.json with its variables filled in. */
export interface ServerSettings extends McpEntry {
  /** The keys in it, which Arka's own settings may not know. */
  secrets: string[];
}

/** Fills in `${env:NAME}`, `${NAME}`, `${NAME:-default}`, `${workspaceFolder}` and `${userHome}`. */
function expand(text: string, variables: Env): string {
  return text.replace(/\$\{(?:(env|input):)?([\w.-]+)(?::-([^}]*))?\}/g, (whole, kind, name, fallback) => {
    if (kind === 'input')
      throw new Refusal('invalid', `only VS Code can ask for ${whole}`, `Write \${env:NAME} there.`);
    const value = variables[name] || fallback;
    if (value === undefined) throw new Refusal('invalid', `${name} is not set`, "Set it in Arka's .env.");
    return value;
  });
}

function serverSettings(settings: Settings, entry: McpEntry, folder: string): ServerSettings {
  const { home } = settings.paths;
  const fill = (text: string): string => expand(text, { ...settings.env, workspaceFolder: folder, userHome: home });
  const fillAll = (fields: Env): Env =>
    Object.fromEntries(Object.entries(fields).map(([name, text]) => [name, fill(text)]));
  const fillPath = (text: string): string => fill(text).replace(/^~(?=\/|$)/, () => home);
  const fromFile = entry.envFile && readText(resolve(folder, fillPath(entry.envFile)), LIMITS.settingsBytes);
  if (fromFile === undefined) throw new Refusal('not_found', `its envFile ${entry.envFile} is missing`);
  const env = { ...parse(fromFile), ...fillAll(entry.env) };
  const headers = fillAll(entry.headers);
  const url = fill(entry.url);
  // `secretsIn` goes by variable names, so credentials in headers and the query are given names that it knows.
  const sent = [...Object.entries(headers), ...(URL.canParse(url) ? new URL(url).searchParams : [])]
    .filter(([name]) => /auth|key|token|secret|cookie/i.test(name))
    .map(([, value], index) => [`SENT_${index}_TOKEN`, value]);
  return {
    ...entry,
    url,
    command: fillPath(entry.command),
    args: entry.args.map(fill),
    cwd: resolve(folder, fillPath(entry.cwd)),
    env,
    headers,
    secrets: secretsIn({ ...env, ...Object.fromEntries(sent) }),
  };
}

export function namedServer(settings: Settings, name: string, folder: string): ServerSettings {
  const { path, entries, damage } = readMcpConfig(settings.paths);
  if (damage) throw damageRefusal(damage);
  const entry = entries.get(name);
  if (!entry) throw new Refusal('not_found', `it is not in ${path}`, 'See `arka mcp list`.');
  if (entry.disabled) throw new Refusal('disabled', `it is disabled in ${path}`);
  return serverSettings(settings, entry, folder);
}
