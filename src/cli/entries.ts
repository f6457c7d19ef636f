import type { Entry } from './command.ts';

export const ENTRIES: Entry[] = [
  {
    name: 'tui',
    aliases: ['dashboard'],
    summary: 'Open the live dashboard',
    load: async () => (await import('./commands/tui.ts')).tui,
  },
  {
    name: 'ask',
    summary: 'Ask the agent, in a conversation that it remembers',
    load: async () => (await import('./commands/ask.ts')).ask,
  },
  {
    name: 'session',
    aliases: ['sessions', 'message-session', 'message_session'],
    summary: 'Read and write the conversations, one for each channel and chat',
    load: async () => (await import('./commands/session/session.ts')).session,
  },
  {
    name: 'subagent',
    aliases: ['subagents'],
    summary: 'Start, watch and steer background sub-agents',
    load: async () => (await import('./commands/subagent/subagent.ts')).subagent,
  },
  {
    name: 'agents',
    aliases: ['agent'],
    summary: 'List, show and make the agents that answer',
    load: async () => (await import('./commands/agents.ts')).agents,
  },
  {
    name: 'webhook',
    summary: 'Let chat bridges talk to the agent over HTTP',
    load: async () => (await import('./commands/webhook/webhook.ts')).webhook,
  },
  {
    name: 'routines',
    aliases: ['routine'],
    summary: 'Run tasks and commands on a schedule',
    load: async () => (await import('./commands/routines/routines.ts')).routines,
  },
  {
    name: 'service',
    aliases: ['services'],
    summary: 'Keep the scheduler and the webhook running after a reboot',
    load: async () => (await import('./commands/service.ts')).service,
  },
  {
    name: 'background',
    summary: 'Report all that Arka has going on',
    load: async () => (await import('./commands/background.ts')).background,
  },
  {
    name: 'usage',
    aliases: ['cost', 'costs'],
    summary: 'Show the calls to models, with their tokens and estimated cost',
    load: async () => (await import('./commands/usage.ts')).usage,
  },
  {
    name: 'mcp',
    summary: 'Serve Arka to MCP clients, and list the configured servers',
    load: async () => (await import('./commands/mcp.ts')).mcp,
  },
  {
    name: 'heartbeat',
    summary: 'Show recent activity and counts',
    load: async () => (await import('./commands/heartbeat.ts')).heartbeat,
  },
  {
    name: 'skills',
    aliases: ['skill', 'plugin', 'plugins'],
    summary: 'List, check and run skills',
    load: async () => (await import('./commands/skills.ts')).skills,
  },
  {
    name: 'doctor',
    summary: 'Show the folders and the engine in use, and what needs fixing',
    load: async () => (await import('./commands/doctor.ts')).doctor,
  },
  {
    name: 'completions',
    aliases: ['completion'],
    summary: 'Print completions for bash, zsh or fish',
    load: async () => (await import('./commands/completions.ts')).completionsOf(ENTRIES),
  },
];
