import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import type { Damage } from '../../base/files/damage.ts';
import { readSettingsJson } from '../../base/files/loose-json.ts';
import type { Paths } from '../../base/settings/paths.ts';
import { type McpEntry, type McpServer, mcpConfigSchema, serversIn } from './mcp-config.ts';

interface McpFile {
  path: string;
  damage?: Damage;
  /** The file is not empty, but has none of the keys that servers are listed under. */
  otherShape: boolean;
}

export const mcpConfigPath = (paths: Paths): string => join(paths.config, 'mcp.json');

export function readMcpConfig(paths: Paths): McpFile & { entries: Map<string, McpEntry> } {
  const path = mcpConfigPath(paths);
  const { value = {}, damage } = readSettingsJson(path, mcpConfigSchema);
  const lists = [value.mcp?.servers, value.servers, value.mcpServers];
  const otherShape = lists.every((list) => list === undefined) && Object.values(value).some(Boolean);
  return { path, damage, otherShape, entries: new Map(lists.flatMap((list) => Object.entries(list ?? {}))) };
}

/** The servers in mcp.json, by name, without their secrets. */
export function listMcpServers({ settings }: Context): McpFile & { servers: McpServer[] } {
  const { entries, ...file } = readMcpConfig(settings.paths);
  return { ...file, servers: serversIn(entries, settings.secrets) };
}
