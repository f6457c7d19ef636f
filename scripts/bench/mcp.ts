import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { RARE_WORD } from './data.ts';
import { ARKA } from './home.ts';
import { type Bench, median, milliseconds, repeat, timed } from './report.ts';

export async function timeMcp({ home, report, scaled }: Bench): Promise<void> {
  const client = new Client({ name: 'bench', version: '1' });
  const add = (what: string, ms: number): void => report.add('Other figures', `MCP: ${what}`, milliseconds(ms));
  const server = { command: process.execPath, args: [ARKA, 'mcp', 'serve'], env: home.env, cwd: home.root };
  add('start and connect', await timed(() => client.connect(new StdioClientTransport(server))));
  try {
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
      const call = async (): Promise<void> => {
        const { isError, content } = await client.callTool({ name, arguments: { action, ...rest } });
        if (isError) throw new Error(JSON.stringify(content));
      };
      add(`\`${name}\` ${action}`, median(await repeat(scaled(15), () => timed(call))));
    }
  } finally {
    await client.close();
  }
}
