import { join } from 'node:path';
import type { Damage } from '../../domain/damage.ts';
import { type McpServer, mcpConfigSchema, serversIn } from '../../domain/mcp-config.ts';
import { readJson } from '../../system/json-file.ts';
import type { Context } from '../context.ts';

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
