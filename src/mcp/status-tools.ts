import { listAgents } from '../agents/list-agents.ts';
import { listMcpServers } from '../agents/mcp-servers/mcp-servers.ts';
import { backgroundReport } from '../app/background/background-report.ts';
import { heartbeatStatus, pingHeartbeat, readHeartbeat } from '../app/heartbeat-status.ts';
import { listOutbox } from '../chats/outbox/list-outbox.ts';
import { heartbeatLines } from '../heartbeat/heartbeat.ts';
import { readDeliveries } from '../webhook/webhook-log.ts';
import { webhookHealth, webhookStatus } from '../webhook/webhook-status.ts';
import {
  type ArgsOf,
  cutNote,
  damageNote,
  flagField,
  type Handler,
  limitOf,
  type McpTool,
  numberField,
  textField,
} from './tool.ts';

const heartbeatFields = {
  json: flagField('status: JSON in place of text'),
  activity: textField('ping: a label (default mcp.ping)'),
  limit: numberField('history: entries (default 20, at most 100)'),
};

export const heartbeatTool: McpTool = {
  name: 'arka_heartbeat',
  description: "The agent's last activity and counts. ping records an activity.",
  reads: ['status', 'history'],
  fields: heartbeatFields,
  actions: {
    async status({ context, args, note }): Promise<unknown> {
      const { heartbeat, damage } = await heartbeatStatus(context);
      note(damageNote([damage]));
      return args.json ? heartbeat : heartbeatLines(heartbeat).join('\n');
    },
    ping: async ({ context, args }) =>
      `Heartbeat ping: ${await pingHeartbeat(context, args.activity?.trim() || 'mcp.ping', 'mcp')}`,
    history({ context, args, note }): unknown {
      const { heartbeat, damage } = readHeartbeat(context);
      note(damageNote([damage]));
      return heartbeat.history.slice(-limitOf(args.limit, 20, 100));
    },
  } satisfies Record<string, Handler<ArgsOf<typeof heartbeatFields>>>,
};

const webhookFields = { limit: numberField('log, outbox: entries (default 20, at most 200)') };

export const webhookTool: McpTool = {
  name: 'arka_webhook',
  description:
    'The HTTP server for chat bridges. log gives recent requests, newest first, and outbox what waits to be sent.',
  reads: 'all',
  fields: webhookFields,
  actions: {
    status: ({ context }) => webhookStatus(context),
    health: ({ context }) => webhookHealth(context),
    log: ({ context, args }) => readDeliveries(context, limitOf(args.limit, 20, 200)),
    outbox({ context, args, note }): unknown {
      const { messages, bridges, damaged } = listOutbox(context);
      const shown = messages.slice(0, limitOf(args.limit, 20, 200));
      note(damageNote(damaged));
      note(cutNote(shown.length, messages.length));
      return { messages: shown, bridges };
    },
  } satisfies Record<string, Handler<ArgsOf<typeof webhookFields>>>,
};

export const backgroundTool: McpTool = {
  name: 'arka_background',
  description:
    'All that Arka has going on: sub-agents, routines, servers and processes. mcp and agents list those that are set up.',
  reads: 'all',
  fields: {},
  actions: {
    processes: ({ context }) => backgroundReport(context),
    mcp({ context, note }): unknown {
      const { servers, damage } = listMcpServers(context);
      note(damageNote([damage]));
      return servers;
    },
    agents: ({ context }) => listAgents(context.settings),
  } satisfies Record<string, Handler<object>>,
};
