import type { CallToolResult, Client, Tool as ServedTool } from '@modelcontextprotocol/client';
import * as v from 'valibot';
import { explain, explainInFull } from '../../base/refusal.ts';
import { masked } from '../../base/secrets.ts';
import type { Settings } from '../../base/settings/settings.ts';
import { fingerprint, firstChars, plural } from '../../base/text.ts';
import { sizeLabel } from '../tools/output.ts';
import { COMMAND_SECONDS, toolEnvironment } from '../tools/run-command.ts';
import type { Tool, ToolResult, ToolSet, ToolWork } from '../tools/tool.ts';
import { connectServer } from './connect-server.ts';
import { namedServer } from './server-settings.ts';

/** OpenAI accepts at most 128 tools, and Arka's own need some of those. */
const MOST_TOOLS = 110;
const NAME_CHARS = 64;
const DESCRIPTION_CHARS = 2000;

/** A name that every provider accepts. One that had to be changed gets a hash suffix, so that it stays unique. */
function offeredName(server: string, tool: string): string {
  const name = `${server}__${tool}`;
  const plain = name.replace(/[^\w-]/g, '_').replace(/^(?![a-z_])/i, '_');
  if (plain === name && name.length <= NAME_CHARS && !server.includes('__')) return name;
  return `${plain.slice(0, NAME_CHARS - 7)}_${fingerprint(`${server}/${tool}`).slice(-6)}`;
}

function textOf({ content = [], structuredContent }: CallToolResult): string {
  const parts = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource_link') return `[${part.name}: ${part.uri}]`;
    if (part.type !== 'resource') return `[${part.mimeType}, left out]`;
    return 'text' in part.resource ? part.resource.text : `[${part.resource.uri}, left out: not text]`;
  });
  return parts.join('\n') || (JSON.stringify(structuredContent) ?? '');
}

function toolFor(server: string, served: ServedTool, client: Client, secrets: string[]): Tool {
  const label = `${server}/${served.name}`;
  const grant = `mcp:${label}`;
  const { $schema: _dialect, ...schema } = served.inputSchema;
  const tool: Tool<Record<string, unknown>> = {
    name: offeredName(server, served.name),
    description: firstChars(masked(served.description ?? served.title ?? label, secrets), DESCRIPTION_CHARS),
    schema: { properties: {}, ...schema },
    // The server checks its own input.
    input: v.optional(v.looseObject({}), {}),
    grant,
    summary: (input) => `${label} ${JSON.stringify(input)}`,
    async run(input, { permit, signal, workspace }): Promise<ToolResult> {
      await permit({ grant, summary: `call ${label}`, detail: JSON.stringify(input, null, 2), folder: workspace.root });
      const result = await client
        .callTool({ name: served.name, arguments: input }, { signal, timeout: COMMAND_SECONDS * 1000 })
        .catch((error) => {
          throw new Error(masked(`${server}: ${explain(error).message}`, secrets));
        });
      const output = masked(textOf(result), secrets);
      return { ok: !result.isError, summary: result.isError ? output : sizeLabel(Buffer.byteLength(output)), output };
    },
  };
  return tool;
}

async function openServer(settings: Settings, name: string, work: ToolWork): Promise<ToolSet> {
  const server = namedServer(settings, name, work.cwd);
  const { client, tools, close } = await connectServer(server, toolEnvironment(settings), work);
  return { tools: tools.map((tool) => toolFor(name, tool, client, server.secrets)), close };
}

/** The tools of the named servers, in that order. A server that does not start is a note, and the work goes on. */
export async function openMcpTools(settings: Settings, names: readonly string[], work: ToolWork): Promise<ToolSet> {
  const note = (text: string): void => work.emit({ type: 'note', text: masked(text, settings.secrets) });
  const opening = [...new Set(names)].map((name) =>
    openServer(settings, name, work).catch((error) => {
      if (!work.signal.aborted) note(`The MCP server ${name} did not start: ${explainInFull(error)}`);
      return [];
    }),
  );
  const servers = (await Promise.all(opening)).flat();
  const tools = servers.flatMap((server) => server.tools);
  if (tools.length > MOST_TOOLS) note(`Of ${plural(tools.length, 'MCP tool')}, the first ${MOST_TOOLS} are offered.`);
  return {
    tools: tools.slice(0, MOST_TOOLS),
    async close(): Promise<void> {
      await Promise.all(servers.map((server) => server.close()));
    },
  };
}
