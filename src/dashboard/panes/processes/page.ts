import { type Page, type PageLook, plainPage } from '../../pages/page.ts';
import { ago, byteSize, clockTime, facts, safeLine } from '../../text/format.ts';
import { isProcess, type ProcessItem } from './list.ts';

export function processPage(item: ProcessItem, { overview, theme, width, now }: PageLook): Page {
  if (!isProcess(item)) {
    return plainPage(`MCP server ${safeLine(item.name)}`, width, [
      facts(theme, width, [
        [item.transport === 'http' ? 'URL' : 'Command', safeLine(item.target)],
        ['From', safeLine(`${overview.settings.config}/mcp.json`)],
      ]),
      '',
      theme.muted('Configured for MCP clients, which start it themselves. Its variables and headers are never shown.'),
    ]);
  }
  const task = overview.runs.find((run) => run.id === item.runId)?.task;
  return plainPage(`Process ${item.pid}`, width, [
    facts(theme, width, [
      ['Kind', item.role],
      ['Home', item.otherHome && theme.warn("Another's. Its work is not shown in this dashboard.")],
      ['Task', task && safeLine(task)],
      ['Command', safeLine(item.command)],
      ['CPU', `${item.cpu.toFixed(1)}% of a core, over its life`],
      ['Memory', byteSize(item.memoryBytes)],
      ['Started', item.started !== undefined && `${clockTime(item.started, now)}, ${ago(item.started, now)}`],
      ['Owner', item.own ? 'you' : 'another user'],
    ]),
  ]);
}
