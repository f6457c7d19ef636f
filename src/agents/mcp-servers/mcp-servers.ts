import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import type { Damage } from '../../base/files/damage.ts';
import { readJson } from '../../base/files/json-file.ts';
import { type McpServer, mcpConfigSchema, serversIn } from './mcp-config.ts';

export interface McpServers {
  path: string;
  servers: McpServer[];
  damage?: Damage;
}

export function mcpConfigPath(context: Context): string {
  return join(context.settings.paths.config, 'mcp.json');
}

/** The servers in mcp.json, by name, without their secrets. */
export function listMcpServers(context: Context): McpServers {
  const path = mcpConfigPath(context);
  const { value, damage } = readJson(path, mcpConfigSchema);
  return { path, servers: value ? serversIn(value, context.settings.secrets) : [], damage };
}
