import { type Page, type PageLook, plainPage } from '../../pages/page.ts';
import { safeLine } from '../../text/format.ts';

export function welcomePage({ overview, theme, width, key }: PageLook): Page {
  const agents = overview.codingAgents ?? [];
  const engine =
    overview.engine === null
      ? [
          `No engine is set up yet. Add one line to ${safeLine(overview.settings.config)}/.env:`,
          theme.code('  ANTHROPIC_API_KEY=…'),
          `Other providers' keys work too, as does a running Ollama. ${theme.code('arka doctor')} checks it.`,
        ]
      : [overview.engine ? `Your engine is ${safeLine(overview.engine)}.` : ''];
  return plainPage('Welcome', width, [
    "Your agent's chats and background work appear here as they happen.",
    '',
    `For a tour with no set-up, quit and run ${theme.code('arka tui --demo')}`,
    '',
    engine,
    agents.length > 0
      ? `Coding agents found: ${agents.join(', ')}. Try ${theme.code(`subagent spawn --agent ${agents[0]} "…"`)}`
      : `Claude Code, Codex, Gemini CLI and OpenCode work too: see ${theme.code('arka agents')}`,
    '',
    [key('ask', 'ask the agent'), key('spawn', 'spawn a sub-agent'), key('help', 'all keys')].filter(Boolean),
  ]);
}
