import { existsSync } from 'node:fs';
import { ownerChats } from '../../agents/chat-standing.ts';
import { installedAgents } from '../../agents/engines/acp/known-agents.ts';
import { type AgentView, listAgents } from '../../agents/list-agents.ts';
import { listMcpServers } from '../../agents/mcp-servers/mcp-servers.ts';
import { type AgentQuery, resolveAgent } from '../../agents/resolve-agent.ts';
import { dailyBudget, requirePrices } from '../../agents/usage/budget.ts';
import { whoAnswersGuests } from '../../agents/who-answers-guests.ts';
import type { Context } from '../../base/context.ts';
import { explain, explainInFull } from '../../base/refusal.ts';
import { expandPath } from '../../base/settings/paths.ts';
import { shellWord } from '../../base/text.ts';
import { defaultChat } from '../../chats/chat.ts';
import { webhookSettings } from '../../webhook/webhook-settings.ts';
import { advice, editCommand, type Finding, problem } from './finding.ts';

interface EngineChoice {
  /** Null when there is none. */
  label: string | null;
  reason: string;
}

export interface AgentReport {
  engines: Record<'ask' | 'subagent' | 'guests', EngineChoice>;
  /** The names of those that are installed. */
  coding_agents: string[];
}

function fileFindings(context: Context, view: AgentView): Finding[] {
  const { name, path, notes = [], mcp = [], cwd } = view;
  if (!path) return [];
  const { env } = context.settings;
  const edit = editCommand(env, path);
  const servers = mcp.length > 0 ? listMcpServers(context).servers.map((server) => server.name) : [];
  const faults = [
    view.problem,
    ...mcp.filter((server) => !servers.includes(server)).map((server) => `mcp.json has no server named ${server}`),
    cwd && !existsSync(expandPath(cwd, env)) && `its folder ${cwd} is not there`,
  ];
  return [
    ...faults.flatMap((fault) => (fault ? problem('agent', `The agent ${name}: ${fault}`, edit) : [])),
    ...(notes.length > 0 ? [advice('agent', `In ${path}: ${notes.join('; ')}`, edit)] : []),
  ];
}

export async function checkAgentFiles(context: Context): Promise<Finding[]> {
  return (await listAgents(context.settings)).flatMap((view) => fileFindings(context, view));
}

export async function checkEngines({ settings }: Context): Promise<AgentReport & { findings: Finding[] }> {
  const findings = new Map<string, Finding>();
  const { config } = settings.paths;
  const edit = `mkdir -p ${shellWord(config)} && ${editCommand(settings.env, `${config}/.env`)}`;
  const report = (error: unknown): void => {
    findings.set(explain(error).message, problem('engine', explainInFull(error), edit));
  };
  const choose = async (query: AgentQuery): Promise<EngineChoice> => {
    try {
      const agent = await resolveAgent(settings, query);
      const { name, label, reason } = agent;
      // DAILY_BUDGET applies to unattended work, and needs a price for its model.
      const isUnwatched = query.work === 'subagent' || (query.asker === 'webhook' && webhookSettings(settings).enabled);
      if (isUnwatched && dailyBudget(settings) !== undefined)
        await requirePrices(settings, agent, 'DAILY_BUDGET').catch(report);
      return { label, reason: name && name !== label ? `the agent ${name}: ${reason}` : reason };
    } catch (error) {
      const reason = explain(error).message;
      // A broken file has a finding of its own, and its fix is not in .env.
      if (query.asker === 'person' && !/^the agent .+ is broken: /.test(reason)) report(error);
      return { label: null, reason };
    }
  };
  const [subagent, ask, guests] = await Promise.all([
    choose({ work: 'subagent', asker: 'person' }),
    choose({ work: 'answer', asker: 'person', chat: defaultChat(settings) }),
    choose({ work: 'answer', asker: 'webhook' }),
  ]);
  let hasOwners = false;
  try {
    hasOwners = ownerChats(settings).length > 0;
  } catch (error) {
    report(error);
  }
  if (guests.label === null && ask.label !== null && webhookSettings(settings).enabled) {
    // With OWNER_CHATS set, leaving guests unanswered may well be intended.
    const { text } = await whoAnswersGuests(settings);
    findings.set(text, (hasOwners ? advice : problem)('engine', text, edit));
  }
  const coding_agents = installedAgents(settings.env).map(({ name }) => name);
  return { engines: { ask, subagent, guests }, coding_agents, findings: [...findings.values()] };
}
