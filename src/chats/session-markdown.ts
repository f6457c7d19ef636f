import { isSilentTurn, type Session, type Turn } from './session.ts';

function heading(turn: Turn): string {
  const role = turn.role.charAt(0).toUpperCase() + turn.role.slice(1);
  const notes = [
    turn.when?.replace('T', ' '),
    turn.run_id && `sub-agent ${turn.run_id}`,
    isSilentTurn(turn) && 'silent',
  ];
  return `## ${[role, ...notes].filter(Boolean).join(' · ')}`;
}

export function sessionMarkdown(session: Pick<Session, 'key' | 'title' | 'turns'>): string {
  const title = `# ${session.key}${session.title ? ` — ${session.title}` : ''}`;
  return [title, ...session.turns.flatMap((turn) => [heading(turn), turn.text])].join('\n\n');
}
