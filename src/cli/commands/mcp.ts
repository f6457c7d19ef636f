import { listMcpServers } from '../../agents/mcp-servers/mcp-servers.ts';
import { type Exit, type Group, JSON_OPTION } from '../command.ts';
import { print, printJson, stdout, warn, warnDamaged } from '../output.ts';

export const mcp: Group = {
  commands: [
    {
      name: 'serve',
      summary: 'Offer sessions, sub-agents and routines to an MCP client, on stdin and stdout',
      examples: ['arka mcp serve'],
      run(call): Promise<Exit> {
        warn(stdout.isTerminal && 'Waiting for an MCP client on stdin. Ctrl-D ends it.');
        return call.launchers.mcp(call.context);
      },
    },
    {
      name: 'list',
      aliases: ['ls'],
      summary: 'List the servers in mcp.json, without their secrets',
      options: JSON_OPTION,
      examples: ['arka mcp list'],
      run(call): Exit {
        const { path, servers, damage, otherShape } = listMcpServers(call.context);
        warnDamaged([damage]);
        if (damage) return 1;
        warn(otherShape && `${path} has neither "mcpServers" nor "servers". Put the servers under one of those.`);
        if (call.has('json')) return printJson(servers);
        print(
          servers.length === 0 && `No MCP servers in ${path}.`,
          servers.map(({ name, transport, target }) => `${name}  ${transport}  ${target}`),
        );
      },
    },
  ],
};
