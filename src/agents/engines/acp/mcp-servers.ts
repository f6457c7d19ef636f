import type { AgentCapabilities, McpServer } from '@agentclientprotocol/sdk/unstable';
import { explainInFull, Refusal } from '../../../base/refusal.ts';
import type { Env } from '../../../base/settings/paths.ts';
import type { Settings } from '../../../base/settings/settings.ts';
import { namedServer } from '../../mcp-servers/server-settings.ts';
import type { EngineRequest } from '../engine.ts';

const pairs = (fields: Env): { name: string; value: string }[] =>
  Object.entries(fields).map(([name, value]) => ({ name, value }));

/** The servers from mcp.json that the agent is to start. One that cannot be passed on is skipped with a note. */
export function serversFor(
  settings: Settings,
  { tools, cwd, emit }: EngineRequest,
  can: AgentCapabilities | undefined,
): { servers: McpServer[]; secrets: string[] } {
  const secrets: string[] = [];
  const servers = (tools?.ownOnly ? [] : (tools?.mcp ?? [])).flatMap((name): McpServer[] => {
    try {
      const server = namedServer(settings, name, cwd);
      const { url, headers, command, args, env } = server;
      secrets.push(...server.secrets);
      if (!url) return [{ name, command, args, env: pairs(env) }];
      const type = server.type === 'sse' ? 'sse' : 'http';
      if (!can?.mcpCapabilities?.[type]) throw new Refusal('invalid', `the agent takes no ${type} servers`);
      return [{ type, name, url, headers: pairs(headers) }];
    } catch (error) {
      emit({ type: 'note', text: `The MCP server ${name} is left out: ${explainInFull(error)}` });
      return [];
    }
  });
  return { servers, secrets };
}
