import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { RARE_WORD } from './data.ts';
import { ARKA, clock, type Home } from './home.ts';
import { type Bench, median, milliseconds, repeat, timed } from './report.ts';

type Call = (name: string, fields: Record<string, string>) => Promise<void>;

export async function withMcp(home: Home, use: (call: Call) => Promise<void>): Promise<void> {
  const client = new Client({ name: 'bench', version: '1' });
  const server = { command: process.execPath, args: [ARKA, 'mcp', 'serve'], env: home.env, cwd: home.root };
  await client.connect(new StdioClientTransport(server));
  await use(async (name, fields) => {
    const { isError, content } = await client.callTool({ name, arguments: fields });
    if (isError) throw new Error(JSON.stringify(content));
  }).finally(() => client.close());
}

export function timeMcp({ home, report, scaled }: Bench): Promise<void> {
  const add = (what: string, ms: number): void => report.add('Other figures', `MCP: ${what}`, milliseconds(ms));
  const started = clock();
  return withMcp(home, async (call) => {
    add('start and connect', clock() - started);
    const chat = { channel: 'telegram', chat_id: '100000' };
    for (const [name, action, rest] of [
      ['arka_sessions', 'push', { ...chat, role: 'user', text: 'Is staging green?' }],
      ['arka_sessions', 'context', chat],
      ['arka_sessions', 'list', {}],
      ['arka_sessions', 'resume', chat],
      ['arka_sessions', 'search', { text: RARE_WORD }],
      ['arka_subagent', 'list', {}],
      ['arka_routines', 'list', {}],
      ['arka_heartbeat', 'status', {}],
    ] as const) {
      const times = await repeat(scaled(15), () => timed(() => call(name, { action, ...rest })));
      add(`\`${name}\` ${action}`, median(times));
    }
  });
}
