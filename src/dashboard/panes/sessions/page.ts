import { plural, trimOutput } from '../../../base/text.ts';
import { chatFingerprint } from '../../../chats/chat.ts';
import { type Session, sessionChat, undoableCount } from '../../../chats/session.ts';
import { isSilentTurn, type Turn } from '../../../chats/turn.ts';
import type { Page, PageLook } from '../../pages/page.ts';
import { type Block, fixedBlock } from '../../pages/viewport.ts';
import { rememberFor } from '../../remember.ts';
import { chatName, clockTime, dotted, hanging, safeLine, shortId } from '../../text/format.ts';
import { proseBlocks } from '../../text/prose.ts';
import type { Paint, Theme } from '../../text/theme.ts';
import { wrap } from '../../text/width.ts';
import { turnKeys } from './transcript.ts';

export function rolePaint(role: string, theme: Theme): Paint {
  if (role === 'user') return theme.accent;
  return role === 'assistant' ? theme.good : theme.warn;
}

const roleLabel = (role: string, theme: Theme): string => theme.bold(rolePaint(role, theme)(safeLine(role)));

function turnBlocks(turn: Turn, key: string, marked: boolean, { theme, width, now }: PageLook): Block[] {
  const silent = isSilentTurn(turn);
  const heading = (): string[] => {
    const line = dotted(
      theme,
      roleLabel(turn.role, theme),
      turn.ts !== undefined && theme.muted(clockTime(turn.ts, now)),
      silent && theme.muted('∅ silent'),
      turn.run_id && theme.code(`sub-agent ${shortId(turn.run_id)}`),
    );
    return [marked ? theme.selected(`▸ ${line} `) : line];
  };
  // What a person typed is shown as typed.
  const style = silent ? 'muted' : turn.role === 'assistant' ? 'markdown' : 'plain';
  return [fixedBlock(`${key}/gap`, ['']), { key, lines: heading }, ...proseBlocks(key, turn.text, style, width, theme)];
}

function ending(session: Session, { overview, theme, width, key }: PageLook): Block[] {
  const draft = overview.drafts.size > 0 ? overview.drafts.get(chatFingerprint(sessionChat(session))) : undefined;
  if (draft !== undefined) {
    const heading = dotted(theme, roleLabel('assistant', theme), theme.muted('typing…'));
    return [
      fixedBlock('draft', ['', heading]),
      ...proseBlocks('draft', `${trimOutput(draft)}▌`, 'markdown', width, theme),
    ];
  }
  if (session.unanswered) {
    return [
      fixedBlock('failure', [
        '',
        ...hanging(theme.bad('✗ '), `No reply: ${safeLine(session.unanswered.reason)}`, width),
      ]),
    ];
  }
  if (session.turns.length > 0) return [];
  const undoable = undoableCount(session);
  const lines = [
    `No turns yet. ${key('push')} pushes one, and ${key('ask')} asks the agent.`,
    undoable > 0 && `This chat was reset. ${key('undo')} brings back ${plural(undoable, 'turn')}.`,
  ];
  return [
    fixedBlock(
      'empty',
      lines.flatMap((line) => (line ? wrap(line, width) : [])),
    ),
  ];
}

export function sessionTitle(session: Session): string {
  const label = chatName(sessionChat(session));
  return session.title ? `${label} — ${safeLine(session.title)}` : label;
}

export function transcriptPage(session: Session, marked: string | undefined, look: PageLook): Page {
  const { theme, width, now } = look;
  const keys = turnKeys(session.turns);
  const turns = rememberFor(session, [marked, theme, width, Math.floor(now / 60)], () =>
    session.turns.flatMap((turn, index) => turnBlocks(turn, keys[index] ?? '', keys[index] === marked, look)).slice(1),
  );
  return {
    title: sessionTitle(session),
    note: plural(session.turns.length, 'turn'),
    rests: 'end',
    blocks: [...turns, ...ending(session, look)],
  };
}
