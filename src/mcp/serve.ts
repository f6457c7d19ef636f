import { PassThrough } from 'node:stream';
import { finished } from 'node:stream/promises';
import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import pLimit from 'p-limit';
import { version } from '../../package.json';
import type { Context } from '../base/context.ts';
import { callTool, inputSchemaOf } from './call-tool.ts';
import { routinesTool } from './routines-tool.ts';
import { sessionsTool } from './sessions-tool.ts';
import { backgroundTool, heartbeatTool, webhookTool } from './status-tools.ts';
import { subagentTool } from './subagent-tool.ts';
import type { McpTool } from './tool.ts';
import { usageTool } from './usage-tool.ts';

const TOOLS = [sessionsTool, subagentTool, heartbeatTool, webhookTool, routinesTool, backgroundTool, usageTool];

/** The transport closes itself on a broken pipe or an oversized line. Closing stdin then lets the process exit. */
class Transport extends StdioServerTransport {
  override close(): Promise<void> {
    process.stdin.destroy();
    return super.close();
  }
}

/** `readOnlyHint` applies to a whole tool and often does not reach the model, so the description says it too. */
function describe({ description, reads }: McpTool): { description: string; annotations: { readOnlyHint: boolean } } {
  const words = reads === 'all' ? 'Read-only.' : `Read-only: ${reads.join(', ')}.`;
  return { description: `${description} ${words}`, annotations: { readOnlyHint: reads === 'all' } };
}

/**
 * Runs calls one at a time in arrival order, as a script that pipelines them expects. The next call starts when this
 * one settles, or earlier if it calls `stepAside`.
 */
function callQueue(): <T>(call: (stepAside: () => void) => Promise<T>) => Promise<T> {
  const inOrder = pLimit(1);
  return (call) =>
    new Promise((resolve) => {
      void inOrder(() => new Promise<void>((stepAside) => resolve(call(stepAside).finally(stepAside))));
    });
}

/** Serves on stdio until stdin closes. Calls already received are still answered, and any `wait` returns early. */
export async function serveMcp(context: Context): Promise<void> {
  process.title = 'arka mcp serve';
  let gone = false;
  const inOrder = callQueue();
  const makeServer = (): McpServer => {
    const server = new McpServer({ name: 'arka', version });
    for (const tool of TOOLS) {
      const config = { ...describe(tool), inputSchema: inputSchemaOf(tool) };
      server.registerTool(tool.name, config, (args, { mcpReq }) =>
        inOrder((stepAside) =>
          callTool(context, tool, args, { stepAside, abandoned: () => gone || mcpReq.signal.aborted }),
        ),
      );
    }
    return server;
  };
  // The SDK drops in-flight calls on EOF, which would leave `printf … | arka mcp serve` unanswered. So hide the EOF.
  const input = process.stdin.pipe(new PassThrough(), { end: false });
  serveStdio(makeServer, { transport: new Transport(input, process.stdout) });
  await finished(process.stdin, { writable: false }).catch(() => {});
  gone = true;
}
