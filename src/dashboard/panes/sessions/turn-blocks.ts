import type { OutgoingState } from '../../../chats/outbox/outgoing.ts';
import { senderName } from '../../../chats/speakers.ts';
import { isSilentTurn, type StoredTurn, type Turn } from '../../../chats/turn.ts';
import type { PageLook } from '../../pages/page.ts';
import { type Block, fixedBlock, prefixed } from '../../pages/viewport.ts';
import { clipped, clockTime, dotted, safeLine, shortId } from '../../text/format.ts';
import { type ProseStyle, proseBlocks } from '../../text/prose.ts';
import type { Theme } from '../../text/theme.ts';
import { wrap } from '../../text/width.ts';

const NAME_COLUMNS = 24;

const OUTGOING: Record<OutgoingState, (theme: Theme) => string> = {
  queued: ({ warn }) => warn('◌ queued'),
  sent: ({ good }) => good('✓ sent'),
  failed: ({ bad }) => bad('✗ failed'),
  dropped: ({ muted }) => muted('⊘ dropped'),
};

/** A turn's heading has the turn's id as its key, and its other blocks add `/…` to that. */
export const turnIdOfBlock = (key: string): string => key.split('/')[0] as string;

export function roleLabel(role: string, theme: Theme): string {
  if (role === 'user') return theme.bold(theme.accent(role));
  return theme.bold(role === 'assistant' ? theme.good(role) : theme.warn(safeLine(role)));
}

/** A sender's name in quotes. The name is cut to fit, but the quotes stay. */
export function quotedName(sender: string, columns = NAME_COLUMNS): string {
  return `"${clipped(senderName({ sender })?.slice(1, -1) ?? '', columns)}"`;
}

function speaker({ role, author, sender }: Turn, { theme, width }: PageLook): string | false {
  // It must not wrap: a sender who chose a name could then fake a role at the start of a line.
  if (sender) return quotedName(sender, Math.min(NAME_COLUMNS, width - role.length - 5));
  return author === 'person' && role !== 'system' && theme.bold('you');
}

/** A turn's text is indented, so that nothing in it can pass for a turn's heading. */
export function indented(key: string, text: string, style: ProseStyle, look: PageLook, margin = ' '): Block[] {
  return prefixed(`${margin} `, proseBlocks(key, text, style, Math.max(1, look.width - 2), look.theme));
}

interface TurnMarks {
  marked: boolean;
  isPrivate: boolean;
  outgoing: OutgoingState | undefined;
}

export function turnBlocks(turn: StoredTurn, { marked, isPrivate, outgoing }: TurnMarks, look: PageLook): Block[] {
  const { theme, width, now } = look;
  const key = turn.turn_id;
  const silent = isSilentTurn(turn);
  const heading = (): string[] => {
    const line = dotted(
      theme,
      roleLabel(turn.role, theme),
      speaker(turn, look),
      isPrivate && theme.warn('private'),
      outgoing && OUTGOING[outgoing](theme),
      typeof turn.ts === 'number' && theme.muted(clockTime(turn.ts, now)),
      silent && theme.muted('∅ silent'),
      turn.run_id && theme.code(`sub-agent ${shortId(turn.run_id)}`),
      turn.withheld && theme.warn(`in no prompt: ${safeLine(turn.withheld)}`),
    );
    return marked ? wrap(`▸ ${line}`, width).map(theme.selected) : wrap(line, width);
  };
  // What a person typed is shown as typed.
  const style = turn.role === 'assistant' && turn.author !== 'person' ? 'markdown' : 'plain';
  const text = indented(key, turn.text, silent ? 'muted' : style, look, isPrivate ? theme.warn('░') : ' ');
  return [fixedBlock(`${key}/gap`, ['']), { key, lines: heading }, ...text];
}
