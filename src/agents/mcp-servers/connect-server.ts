import {
  Client,
  type Tool as ServedTool,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { version } from '../../../package.json';
import { waitAtMost } from '../../base/deadline.ts';
import { endProcesses, JOB_VARIABLE, processesWith } from '../../base/processes/process-tree.ts';
import { errorCode, explain, Refusal } from '../../base/refusal.ts';
import { masked } from '../../base/secrets.ts';
import type { Env } from '../../base/settings/paths.ts';
import { firstChars, oneLine, randomId } from '../../base/text.ts';
import type { ToolWork } from '../tools/tool.ts';
import type { ServerSettings } from './server-settings.ts';

const START_SECONDS = 30;
const GOODBYE_SECONDS = 1;
const STDERR_KEPT = 4000;
const CAUSE_CHARS = 300;

export interface Connection {
  client: Client;
  tools: ServedTool[];
  close(): Promise<void>;
}

function transportFor({ url, type, headers, command, args, cwd, env }: ServerSettings, shared: Env): Transport {
  if (url) {
    if (!/^https?:/i.test(url) || !URL.canParse(url)) throw new Refusal('invalid', 'its url is not an HTTP address');
    const Remote = type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
    return new Remote(new URL(url), { requestInit: { headers } });
  }
  if (!command) throw new Refusal('invalid', 'its entry has neither a command nor a url');
  return new StdioClientTransport({ command, args, cwd, env: { ...shared, ...env }, stderr: 'pipe' });
}

function causeOf(error: unknown, { command, secrets }: ServerSettings, stderr: string): string {
  if (errorCode(error) === 'ENOENT') return `${command} was not found`;
  const lines = stderr.trim().split('\n');
  // After a crash the last lines are a stack trace, and the error is above them.
  const said = lines.findLast((line) => /error\b/i.test(line) && !/^\s/.test(line)) ?? lines.at(-1);
  const deeper = error instanceof Error && error.cause ? explain(error.cause).message : said;
  const cause = deeper ? `${explain(error).message} (${deeper})` : explain(error).message;
  return firstChars(oneLine(masked(cause, secrets)), CAUSE_CHARS);
}

/** Starts or connects to a server, and lists its tools. The entry's own variables are added to `env`. */
export async function connectServer(server: ServerSettings, env: Env, work: ToolWork): Promise<Connection> {
  const job = `${work.job}.${randomId()}`;
  const transport = transportFor(server, { ...env, [JOB_VARIABLE]: `${job}.` });
  let stderr = '';
  if (transport instanceof StdioClientTransport) {
    transport.stderr?.on('data', (text) => {
      stderr = (stderr + text).slice(-STDERR_KEPT);
    });
  }
  const client = new Client({ name: 'arka', version });
  const close = async (): Promise<void> => {
    if (transport instanceof StreamableHTTPClientTransport) {
      const goodbye = { seconds: GOODBYE_SECONDS, late: 'no answer' };
      await waitAtMost(goodbye, transport.terminateSession()).catch(() => {});
    }
    // The client kills only its direct child, which may be a launcher such as npx.
    const started = server.url ? [] : processesWith(`${JOB_VARIABLE}=${job}.`);
    await Promise.all([client.close().catch(() => {}), endProcesses(started)]);
  };
  const start = async (): Promise<ServedTool[]> => {
    await client.connect(transport);
    return client.getServerCapabilities()?.tools ? (await client.listTools()).tools : [];
  };
  try {
    const limit = { seconds: START_SECONDS, late: `no answer in ${START_SECONDS} s`, signal: work.signal };
    return { client, tools: await waitAtMost(limit, start()), close };
  } catch (error) {
    await close();
    throw new Error(causeOf(error, server, stderr));
  }
}
